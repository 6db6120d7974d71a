<!-- An 8-port switch. -->
<system format="1" name="Buffalo MTS800" rate="4x SDR">
  <switch name="U1" ports="8" device="MT43132"/>
  <plug name="P[1-8]" at="U1:[1-8]"/>
</system>
