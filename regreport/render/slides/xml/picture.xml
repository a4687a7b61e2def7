{% from "drawing.xml" import place %}
<p:pic {{ namespaces }}>
  <p:nvPicPr>
    <p:cNvPr id="{{ id }}" name="Picture" descr="{{ alt }}"/>
    <p:cNvPicPr><a:picLocks noChangeAspect="1"/></p:cNvPicPr><p:nvPr userDrawn="1"/>
  </p:nvPicPr>
  <p:blipFill><a:blip r:embed="{{ image }}"/><a:stretch><a:fillRect/></a:stretch></p:blipFill>
  <p:spPr>{{ place(box) }}<a:prstGeom prst="rect"><a:avLst/></a:prstGeom></p:spPr>
</p:pic>
