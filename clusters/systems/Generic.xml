<!-- An empty box. A dump or a script gives it its chips and plugs. -->
<system format="1" name="Generic"/>
