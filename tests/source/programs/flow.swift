func add(_ a: Int, _ b: Int) -> Int {
    return a + b
}

func sign(_ n: Int) -> Int {
    var r = 0
    if n < 0 {
        r = -1
    } else if n > 0 {
        r = 1
    } else {
        r = 0
    }
    return r
}

func `guard`(_ n: Int) -> Int {
    if n < 0 {
        return 0
    }
    log(n)
    return 1
}

func find(_ i: Int, _ n: Int) -> Int {
    while i < n {
        if i * i == n {
            return i
        }
        i += 1
    }
    return -1
}

func report(_ i: Int, _ n: Int) -> Int {
    while i < n {
        if i > 2 && i < 9 {
            log(i)
        }
        i += 1
    }
    if n > 5 {
        n = 0
    }
    return n
}

func skip(_ i: Int, _ n: Int) -> Int {
    while i < n {
        i += 1
        if i == 2 {
            continue
        }
        log(i)
    }
    return i
}

func stop(_ i: Int, _ n: Int) -> Int {
    while i < n {
        i += 1
        if i == 2 {
            continue
        }
        if i == 7 {
            break
        }
        log(i)
    }
    return i
}

func choose(_ n: Int) -> Int {
    switch n {
    case 1:
        log(n)
    case 2:
        m = 5
    case 3:
        m = 6
    default:
        m = 7
    }
    return m
}
