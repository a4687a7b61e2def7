{# What is drawn over a chart and moves with it: bands, guides and their names. #}
{% from "drawing.xml" import fill, insets, line, paragraph, place %}

{% macro corner(tag, x, y) %}
<cdr:{{ tag }}>
  <cdr:x>{{ "%.5f" | format([0, [1, (x - frame.left) / frame.width] | min] | max) }}</cdr:x>
  <cdr:y>{{ "%.5f" | format([0, [1, (y - frame.top) / frame.height] | min] | max) }}</cdr:y>
</cdr:{{ tag }}>
{% endmacro %}

<c:userShapes {{ namespaces }} xmlns:cdr="http://schemas.openxmlformats.org/drawingml/2006/chartDrawing">
  {% for shape in shapes %}
  <cdr:relSizeAnchor>
    {{ corner("from", shape.box.left, shape.box.top) }}{{ corner("to", shape.box.right, shape.box.bottom) }}
    <cdr:sp>
      <cdr:nvSpPr><cdr:cNvPr id="{{ loop.index + 1 }}" name="{{ shape.name }}"/><cdr:cNvSpPr/></cdr:nvSpPr>
      <cdr:spPr>
        {{ place(shape.box) }}
        <a:prstGeom prst="{{ 'line' if shape.stroke else 'rect' }}"><a:avLst/></a:prstGeom>
        {{ fill(shape.paint) }}{{ line(*shape.stroke or ()) }}
      </cdr:spPr>
      {% if shape.paras %}
      <cdr:txBody>
        <a:bodyPr wrap="square" {{ insets(*shape.inset) }} anchor="{{ shape.anchor }}"/>
        <a:lstStyle><a:lvl1pPr><a:defRPr><a:latin typeface="{{ font }}"/></a:defRPr></a:lvl1pPr></a:lstStyle>
        {% for para in shape.paras %}{{ paragraph(para) }}{% endfor %}
      </cdr:txBody>
      {% endif %}
    </cdr:sp>
  </cdr:relSizeAnchor>
  {% endfor %}
</c:userShapes>
