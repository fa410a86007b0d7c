<?xml version="1.0" ?>
<!DOCTYPE coverage SYSTEM "http://cobertura.sourceforge.net/xml/coverage-04.dtd">
<coverage lines-valid="6" lines-covered="3" line-rate="0.5" branches-valid="2" branches-covered="1" branch-rate="0.5" timestamp="1799070649890" complexity="0" version="0.1">
  <sources>
    <source>.</source>
  </sources>
  <packages>
    <package name="main" line-rate="0.5" branch-rate="0.5">
      <classes>
        <class name="cart.js" filename="js/cart.js" line-rate="0.5" branch-rate="0.5">
          <methods>
            <method name="count" hits="1" signature="()V">
              <lines>
                <line number="2" hits="1"/>
              </lines>
            </method>
            <method name="clear" hits="0" signature="()V">
              <lines>
                <line number="10" hits="0"/>
              </lines>
            </method>
          </methods>
          <lines>
            <line number="3" hits="1" branch="true" condition-coverage="50% (1/2)"/>
            <line number="4" hits="0" branch="false"/>
            <line number="7" hits="1" branch="false"/>
            <line number="12" hits="0" branch="false"/>
            <line number="14" hits="0" branch="false"/>
            <line number="17" hits="1" branch="false"/>
          </lines>
        </class>
      </classes>
    </package>
  </packages>
</coverage>
