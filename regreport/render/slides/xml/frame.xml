{# What holds a chart; a table extends it. #}
{% from "drawing.xml" import place %}
<p:graphicFrame {{ namespaces }}>
  <p:nvGraphicFramePr>
    <p:cNvPr id="{{ id }}" name="{{ name }}" descr="{{ alt }}"/>
    <p:cNvGraphicFramePr><a:graphicFrameLocks noGrp="1"/></p:cNvGraphicFramePr>
    <p:nvPr/>
  </p:nvGraphicFramePr>
  {{ place(box, "p:xfrm") }}
  <a:graphic>
    {% block graphic %}
    <a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/chart">
      <c:chart r:id="{{ chart }}"/>
    </a:graphicData>
    {% endblock %}
  </a:graphic>
</p:graphicFrame>
