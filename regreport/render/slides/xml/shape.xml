{# A text box, a filled rectangle, a rule or a placeholder. #}
{% from "drawing.xml" import fill, insets, line, paragraph, place, slide_number %}
<p:sp {{ namespaces }}>
  <p:nvSpPr>
    <p:cNvPr id="{{ id }}" name="{{ shape.name }}"/>
    {% if shape.placeholder is not none %}
    <p:cNvSpPr><a:spLocks noGrp="1"/></p:cNvSpPr>
    <p:nvPr><p:ph {{ shape.placeholder | xmlattr }}/></p:nvPr>
    {% else %}
    <p:cNvSpPr txBox="{{ 1 if shape.paras else 0 }}"/><p:nvPr/>
    {% endif %}
  </p:nvSpPr>
  <p:spPr>
    {% if shape.box %}{{ place(shape.box) }}{% endif %}
    {% if shape.placeholder is none %}
    <a:prstGeom prst="{{ 'line' if shape.stroke else 'rect' }}"><a:avLst/></a:prstGeom>
    {{ fill(shape.paint) }}{{ line(*shape.stroke or ()) }}
    {% endif %}
  </p:spPr>
  {% if shape.paras or shape.numbered %}
  <p:txBody>
    {% if shape.placeholder is not none %}<a:bodyPr><a:normAutofit/></a:bodyPr>
    {% else %}
    <a:bodyPr wrap="square" {{ insets(*shape.inset) }} anchor="{{ shape.anchor }}"><a:noAutofit/></a:bodyPr>
    {% endif %}
    <a:lstStyle/>
    {% for para in shape.paras %}{{ paragraph(para, links) }}{% endfor %}
    {% if shape.numbered %}{{ slide_number(9, none if shape.placeholder else "soft") }}{% endif %}
  </p:txBody>
  {% endif %}
</p:sp>
