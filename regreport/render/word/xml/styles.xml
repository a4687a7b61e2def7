{# The styles that the file lacks. Each sets its own indents and spacing, as a template's Normal may have any. #}
{% from "common.xml" import border, color, fill, listed, size, twips, word %}
{% set ids = sheet.ids %}
{% set lists = {"bullet": sheet.bullets, "number": sheet.numbers, "heading1": sheet.heading_lists[0] if sheet.ours else none} %}
<w:styles {{ word() }}>
  {% if "normal" in missing %}
  <w:style w:type="paragraph" w:default="1" w:styleId="{{ ids.normal }}">
    <w:name w:val="Normal"/><w:qFormat/><w:rPr>{{ color(sheet, "ink") }}</w:rPr>
  </w:style>
  {% endif %}
  {% for key, style in styles.items() if key in missing %}
  <w:style w:type="paragraph" {% if not style.built_in %}w:customStyle="1"{% endif %} w:styleId="{{ ids[key] }}">
    <w:name w:val="{{ style.name }}"/><w:basedOn w:val="{{ ids.normal }}"/>
    {% if style.keep %}<w:next w:val="{{ ids.body }}"/>{% endif %}
    <w:qFormat/>
    <w:pPr>
      {% if key == "body" and not sheet.ours %}
      <w:spacing w:after="{{ twips(style.after) }}"/>
      {% else %}
      {% if style.keep %}<w:keepNext/>{% endif %}{% if style.keep or style.whole %}<w:keepLines/>{% endif %}
      {% if lists.get(key) %}{{ listed(lists[key]) }}{% endif %}
      {% if style.border %}
      <w:pBdr>{{ border(style.border.side, sheet.colors[style.border.color], style.border.width, style.border.gap) }}</w:pBdr>
      {% endif %}
      {% if style.fill %}{{ fill(sheet.colors[style.fill]) }}{% endif %}
      {% if style.right_tab %}
      <w:tabs>
        {% for stop in style.tabs if sheet.ours %}<w:tab w:val="left" w:pos="{{ twips(stop) }}"/>{% endfor %}
        <w:tab w:val="right" w:leader="{{ style.right_tab }}" w:pos="{{ twips(width) }}"/>
      </w:tabs>
      {% endif %}
      <w:snapToGrid w:val="0"/>
      <w:spacing w:before="{{ twips(style.before) }}" w:after="{{ twips(style.after) }}" w:line="{{ twips(style.line) }}" w:lineRule="atLeast"/>
      {% if not lists.get(key) %}
      <w:ind w:left="{{ twips(style.indent) }}" w:right="{{ twips(style.right_indent) }}" w:hanging="{{ twips(style.hang) }}"/>
      {% endif %}
      <w:jc w:val="{{ style.align }}"/>
      {% if style.outline %}<w:outlineLvl w:val="{{ style.outline - 1 }}"/>{% endif %}
      {% endif %}
    </w:pPr>
    <w:rPr>
      {% if style.font %}<w:rFonts w:ascii="{{ style.font }}" w:hAnsi="{{ style.font }}" w:cs="{{ style.font }}"/>{% endif %}
      {% if style.bold %}<w:b/><w:bCs/>{% endif %}
      {% if style.font %}<w:noProof/>{% endif %}
      {% if style.color %}{{ color(sheet, style.color) }}{% endif %}
      {% if style.size %}{{ size(style.size) }}{% endif %}
    </w:rPr>
  </w:style>
  {% endfor %}
  {% if "link" in missing %}
  <w:style w:type="character" w:styleId="{{ ids.link }}">
    <w:name w:val="Hyperlink"/><w:rPr>{{ color(sheet, "brand") }}<w:u w:val="single"/></w:rPr>
  </w:style>
  {% endif %}
  {% if "mono" in missing %}
  <w:style w:type="character" w:customStyle="1" w:styleId="{{ ids.mono }}">
    <w:name w:val="Code Text"/>
    <w:rPr><w:rFonts w:ascii="{{ monospace }}" w:hAnsi="{{ monospace }}" w:cs="{{ monospace }}"/><w:noProof/></w:rPr>
  </w:style>
  {% endif %}
  {% if "table" in missing %}
  <w:style w:type="table" w:customStyle="1" w:styleId="{{ ids.table }}">
    <w:name w:val="Report Table"/>
    <w:tblPr>
      <w:tblBorders>{{ border("bottom", sheet.colors.rule, 0.5) }}{{ border("insideH", sheet.colors.rule, 0.5) }}</w:tblBorders>
      <w:tblCellMar>
        {% for side, points in (("top", 3), ("left", 5), ("bottom", 3), ("right", 5)) %}
        <w:{{ side }} w:w="{{ twips(points) }}" w:type="dxa"/>
        {% endfor %}
      </w:tblCellMar>
    </w:tblPr>
    <w:tblStylePr w:type="firstRow">
      <w:tcPr><w:tcBorders>{{ border("bottom", sheet.colors.brand, 0.75) }}</w:tcBorders></w:tcPr>
    </w:tblStylePr>
  </w:style>
  {% endif %}
</w:styles>
