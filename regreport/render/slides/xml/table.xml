{% extends "frame.xml" %}
{% block graphic %}
{% from "drawing.xml" import fill, line, paragraph %}
  <a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/table">
    <a:tbl>
      <a:tblPr firstRow="1"/>
      <a:tblGrid>{% for width in widths %}<a:gridCol w="{{ emu(width) }}"/>{% endfor %}</a:tblGrid>
      {% set styled, filled = cache(paragraph), cache(fill) %}
      {% set header_rule, rule = rules %}
      {% set unruled %}{{ line(tag="lnL") }}{{ line(tag="lnR") }}{% endset %}
      {% set margins %}marL="{{ emu(across) }}" marR="{{ emu(across) }}" marT="{{ emu(down) }}" marB="{{ emu(down) }}"{% endset %}
      {% for height, cells in rows %}
      {# Where two cells share an edge, both have to draw it. #}
      {% set above = () if loop.first else header_rule if loop.index == 2 else rule %}
      {% set edges %}{{ unruled }}{{ line(*above, tag="lnT") }}{{ line(*(header_rule if loop.first else rule), tag="lnB") }}{% endset %}
      {% set anchor = "b" if loop.first else "ctr" %}
      <a:tr h="{{ emu(height) }}">
        {% for text, style, paint in cells %}
        <a:tc>
          <a:txBody><a:bodyPr/><a:lstStyle/>{{ styled(style).replace(blank, text) }}</a:txBody>
          <a:tcPr {{ margins }} anchor="{{ anchor }}">{{ edges }}{{ filled(paint) }}</a:tcPr>
        </a:tc>
        {% endfor %}
      </a:tr>
      {% endfor %}
    </a:tbl>
  </a:graphicData>
{% endblock %}
