fun add(a: Int, b: Int): Int {
    return a + b
}

fun sign(n: Int): Int {
    var r = 0
    if (n < 0) {
        r = -1
    } else if (n > 0) {
        r = 1
    } else {
        r = 0
    }
    return r
}

fun guard(n: Int): Int {
    if (n < 0) {
        return 0
    }
    log(n)
    return 1
}

fun find(i: Int, n: Int): Int {
    while (i < n) {
        if (i * i == n) {
            return i
        }
        i += 1
    }
    return -1
}

fun report(i: Int, n: Int): Int {
    while (i < n) {
        if (i > 2 && i < 9) {
            log(i)
        }
        i += 1
    }
    if (n > 5) {
        n = 0
    }
    return n
}

fun skip(i: Int, n: Int): Int {
    while (i < n) {
        i += 1
        if (i == 2) {
            continue
        }
        log(i)
    }
    return i
}

fun stop(i: Int, n: Int): Int {
    while (i < n) {
        i += 1
        if (i == 2) {
            continue
        }
        if (i == 7) {
            break
        }
        log(i)
    }
    return i
}

fun choose(n: Int): Int {
    when (n) {
        1 -> log(n)
        2 -> m = 5
        3 -> m = 6
        else -> m = 7
    }
    return m
}
