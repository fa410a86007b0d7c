<?php

function add($a, $b) {
    return $a + $b;
}

function sign($n) {
    $r = 0;
    if ($n < 0) {
        $r = -1;
    } elseif ($n > 0) {
        $r = 1;
    } else {
        $r = 0;
    }
    return $r;
}

function guard($n) {
    if ($n < 0) {
        return 0;
    }
    log($n);
    return 1;
}

function find($i, $n) {
    while ($i < $n) {
        if ($i * $i == $n) {
            return $i;
        }
        $i += 1;
    }
    return -1;
}

function report($i, $n) {
    while ($i < $n) {
        if ($i > 2 && $i < 9) {
            log($i);
        }
        $i += 1;
    }
    if ($n > 5) {
        $n = 0;
    }
    return $n;
}

function skip($i, $n) {
    while ($i < $n) {
        $i += 1;
        if ($i == 2) {
            continue;
        }
        log($i);
    }
    return $i;
}

function stop($i, $n) {
    while ($i < $n) {
        $i += 1;
        if ($i == 2) {
            continue;
        }
        if ($i == 7) {
            break;
        }
        log($i);
    }
    return $i;
}

function choose($n) {
    switch ($n) {
        case 1:
            log($n);
            break;
        case 2:
            $n = 5;
            break;
        case 3:
            $n = 6;
            break;
        default:
            $n = 7;
            break;
    }
    return $n;
}
