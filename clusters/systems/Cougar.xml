<!-- An adapter with two ports. -->
<system format="1" name="Cougar MT23108" rate="4x SDR">
  <adapter name="U1" ports="2" device="MT23108"/>
  <plug name="P[1-2]" at="U1:[1-2]"/>
</system>
