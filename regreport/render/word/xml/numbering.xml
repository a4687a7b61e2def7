{# Bullets, numbers, and the numbers of the sections and of the appendix. #}
{% from "common.xml" import color, twips, word %}

{% macro level(depth, format, text, left, hang, paint=none) %}
<w:lvl w:ilvl="{{ depth }}">
  <w:start w:val="1"/><w:numFmt w:val="{{ format }}"/><w:lvlText w:val="{{ text }}"/><w:lvlJc w:val="left"/>
  <w:pPr><w:ind w:left="{{ twips(left) }}" w:hanging="{{ twips(hang) }}"/></w:pPr>
  {% if paint %}<w:rPr>{{ color(sheet, paint) }}</w:rPr>{% endif %}
</w:lvl>
{% endmacro %}

<w:numbering {{ word() }}>
  <w:abstractNum w:abstractNumId="{{ first }}">
    <w:multiLevelType w:val="hybridMultilevel"/>
    {% for depth in range(9) %}{{ level(depth, "bullet", loop.cycle("•", "–"), indent * loop.index, indent, "brand") }}{% endfor %}
  </w:abstractNum>
  <w:abstractNum w:abstractNumId="{{ first + 1 }}">
    <w:multiLevelType w:val="hybridMultilevel"/>
    {% for depth in range(9) %}{{ level(depth, "decimal", "%" ~ loop.index ~ ".", indent * loop.index, indent) }}{% endfor %}
  </w:abstractNum>
  {% for prefix in ("", "A") if sheet.ours %}
  <w:abstractNum w:abstractNumId="{{ first + 1 + loop.index }}">
    <w:multiLevelType w:val="singleLevel"/>
    {% set room = 36 if prefix else 24 %}
    {{ level(0, "decimal", prefix ~ "%1", room, room, "alert") }}
  </w:abstractNum>
  {% endfor %}
</w:numbering>
