<?xml version="1.0"?>
<ruleset name="Tusk's style sheets">
  <arg name="extensions" value="css"/>

  <rule ref="Squiz.CSS"/>
  <rule ref="Squiz.WhiteSpace.SuperfluousWhitespace"/>
  <rule ref="Generic.Files.LineLength"/>
</ruleset>
