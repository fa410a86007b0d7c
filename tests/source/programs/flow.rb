def add(a, b)
  return a + b
end

def sign(n)
  r = 0
  if n < 0
    r = -1
  elsif n > 0
    r = 1
  else
    r = 0
  end
  return r
end

def guard(n)
  if n < 0
    return 0
  end
  log(n)
  return 1
end

def find(i, n)
  while i < n
    if i * i == n
      return i
    end
    i += 1
  end
  return -1
end

def report(i, n)
  while i < n
    if i > 2 && i < 9
      log(i)
    end
    i += 1
  end
  if n > 5
    n = 0
  end
  return n
end

def skip(i, n)
  while i < n
    i += 1
    if i == 2
      next
    end
    log(i)
  end
  return i
end

def stop(i, n)
  while i < n
    i += 1
    if i == 2
      next
    end
    if i == 7
      break
    end
    log(i)
  end
  return i
end

def choose(n)
  case n
  when 1
    log(n)
  when 2
    n = 5
  when 3
    n = 6
  else
    n = 7
  end
  n
end
