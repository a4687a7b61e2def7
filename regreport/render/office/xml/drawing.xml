{# What shapes, tables and charts share. #}

{% macro fill(color) %}
{% set paint = paints[color] if color is string else color %}
{% if paint is none %}<a:noFill/>{% else %}
<a:solidFill><a:schemeClr val="{{ paint.slot }}">
  {% if paint.strength < 1 %}
  <a:lumMod val="{{ (paint.strength * 100000) | round | int }}"/>
  {% if not dark %}<a:lumOff val="{{ ((1 - paint.strength) * 100000) | round | int }}"/>{% endif %}
  {% endif %}
  {% if paint.opacity < 1 %}<a:alpha val="{{ (paint.opacity * 100000) | round | int }}"/>{% endif %}
</a:schemeClr></a:solidFill>
{% endif %}
{% endmacro %}

{% macro line(color=none, width=0.75, dashed=false, tag="ln") %}
<a:{{ tag }} w="{{ emu(width) if color else 0 }}" cap="flat">{{ fill(color) }}<a:prstDash val="{{ 'dash' if dashed else 'solid' }}"/></a:{{ tag }}>
{% endmacro %}

{% macro place(box, tag="a:xfrm") %}
<{{ tag }}>
  <a:off x="{{ emu(box.left) }}" y="{{ emu(box.top) }}"/>
  <a:ext cx="{{ emu(box.width) }}" cy="{{ emu(box.height) }}"/>
</{{ tag }}>
{% endmacro %}

{% macro insets(across, down) %}
lIns="{{ emu(across) }}" tIns="{{ emu(down) }}" rIns="{{ emu(across) }}" bIns="{{ emu(down) }}"
{% endmacro %}

{# A paragraph with no size or paint takes them from its placeholder. #}
{% macro paragraph(para, links={}) %}
{% set size %}{% if para.size %}sz="{{ centipoints(para.size) }}"{% endif %}{% endset %}
<a:p>
  {% if para.paint %}
  <a:pPr algn="{{ aligns[para.align] }}" marL="{{ emu(para.indent) }}" indent="{{ -emu(para.hang) }}">
    <a:spcBef><a:spcPts val="{{ (emu(para.before) / 127) | int }}"/></a:spcBef>
    {% if para.bullet is integer %}<a:buFont typeface="+mj-lt"/><a:buAutoNum type="arabicPeriod" startAt="{{ para.bullet }}"/>
    {% elif para.bullet %}<a:buFont typeface="Arial"/><a:buChar char="{{ para.bullet }}"/>
    {% else %}<a:buNone/>{% endif %}
  </a:pPr>
  {% endif %}
  {% for span in para.spans %}{% for piece in span.text.split("\n") %}
  {% if not loop.first %}<a:br><a:rPr {{ size }}/></a:br>{% endif %}
  {% if piece %}
  <a:r>
    <a:rPr {{ size }} {% if para.paint %}b="{{ (span.bold or para.bold) | int }}" i="{{ span.italic | int }}"{% endif %}
      {%- if span.underline %} u="sng"{% endif %}{% if span.strike %} strike="sngStrike"{% endif %}
      {%- if span.script %} baseline="{{ 30000 if span.script == 'super' else -25000 }}"{% endif %}>
      {% if para.paint %}{{ fill(para.paint) }}{% endif %}
      {% if span.code %}<a:latin typeface="Courier New"/>{% endif %}
      {% if span.link in links %}<a:hlinkClick r:id="{{ links[span.link] }}"/>{% endif %}
    </a:rPr>
    <a:t>{{ piece }}</a:t>
  </a:r>
  {% endif %}
  {% endfor %}{% endfor %}
  <a:endParaRPr {{ size }}/>
</a:p>
{% endmacro %}

{% macro slide_number(size=none, paint=none) %}
<a:p>
  {% if paint %}<a:pPr algn="r"/>{% endif %}
  <a:fld id="{7A1D3F52-9C46-4B0E-8E57-2F6B1C90D4A3}" type="slidenum">
    {% if paint %}<a:rPr sz="{{ centipoints(size) }}">{{ fill(paint) }}</a:rPr>{% endif %}
    <a:t>‹#›</a:t>
  </a:fld>
</a:p>
{% endmacro %}
