"""The code that real tools measured to write tests/annotations/reports, in the folder /tmp/build/shop."""

from pathlib import Path

REPORTS = Path(__file__).parents[1] / "annotations" / "reports"
SOURCES = {
    "c/tax.c": """\
#include <stdio.h>

/* Tax on a price. */
int tax(int price)
{
    if (price < 0) {
        puts("negative");
        return 0;
    }
    return price / 5;
}

int main(void)
{
    return tax(10) != 2;
}
""",
    "go/go.mod": """\
module example.com/shop/v2

go 1.19
""",
    "go/ship/rate.go": """\
package ship

func Rate(weight int) int {
\tif weight > 10 {
\t\treturn 9
\t}
\treturn 3
}
""",
    "go/tax/rate.go": """\
package tax

// Rate is the tax on a price.
func Rate(price int) int {
\tif price < 0 {
\t\t// Refunds carry none.
\t\treturn 0
\t}

\treturn price / 5
}
""",
    "java/src/main/java/shop/tax/Rate.java": """\
package shop.tax;

public class Rate {
    static int of(int price) {
        if (price < 0) {
            return 0;
        }
        return price / 5;
    }

    public static void main(String[] arguments) {
        of(10);
    }
}
""",
    "js/cart.js": """\
// The cart.
function count(items) {
  if (!items) {
    return 0;
  }

  return items.length;
}

function clear(items) {
  // Keep the array itself.
  items.length = 0;

  return items;
}

count([1]);
""",
    "py/billing/util.py": '''\
"""Prices."""


def total(prices, rate):
    # An empty basket costs nothing.
    if not prices:
        return 0
    net = sum(
        prices
    )
    return net * rate


def refund(amount):
    if amount < 0:
        raise ValueError(amount)
    return -amount
''',
    "py/web/util.py": """\
def slug(title):
    words = title.split()
    return "-".join(words)
""",
}
