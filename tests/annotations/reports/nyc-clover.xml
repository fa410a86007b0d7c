<?xml version="1.0" encoding="UTF-8"?>
<coverage generated="1799070649886" clover="3.2.0">
  <project timestamp="1799070649887" name="All files">
    <metrics statements="6" coveredstatements="3" conditionals="2" coveredconditionals="1" methods="2" coveredmethods="1" elements="10" coveredelements="5" complexity="0" loc="6" ncloc="6" packages="1" files="1" classes="1"/>
    <file name="cart.js" path="/tmp/build/shop/js/cart.js">
      <metrics statements="6" coveredstatements="3" conditionals="2" coveredconditionals="1" methods="2" coveredmethods="1"/>
      <line num="3" count="1" type="cond" truecount="1" falsecount="1"/>
      <line num="4" count="0" type="stmt"/>
      <line num="7" count="1" type="stmt"/>
      <line num="12" count="0" type="stmt"/>
      <line num="14" count="0" type="stmt"/>
      <line num="17" count="1" type="stmt"/>
    </file>
  </project>
</coverage>
