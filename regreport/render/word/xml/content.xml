{# Paragraphs and tables. The order of the elements in each set of properties is the schema's. #}
{% from "common.xml" import border, color, fill, listed, size, twips, word %}

{% macro field_mark(kind, properties="") %}<w:r>{{ properties }}<w:fldChar w:fldCharType="{{ kind }}"/></w:r>{% endmacro %}

{% macro field_start(instruction, properties="") %}
{{ field_mark("begin", properties) }}
<w:r>{{ properties }}<w:instrText xml:space="preserve"> {{ instruction }} </w:instrText></w:r>
{{ field_mark("separate", properties) }}
{% endmacro %}

{% macro run_properties(run, points, linked=false, right_to_left=false) %}
{% set span = run.span %}
<w:rPr>
  {% if linked or span.code %}<w:rStyle w:val="{{ sheet.ids.link if linked else sheet.ids.mono }}"/>{% endif %}
  {% if span.bold %}<w:b/><w:bCs/>{% endif %}
  {% if span.italic %}<w:i/><w:iCs/>{% endif %}
  {% if span.strike %}<w:strike/>{% endif %}
  {% if run.color %}{{ color(sheet, run.color) }}{% endif %}
  {% if points %}{{ size(points) }}{% endif %}
  {% if span.underline %}<w:u w:val="single"/>{% endif %}
  {% if span.script %}<w:vertAlign w:val="{{ span.script }}script"/>{% endif %}
  {% if right_to_left %}<w:rtl/>{% endif %}
</w:rPr>
{% endmacro %}

{% macro text(run, points) %}
{% set key = run.span.link and link(run.span.link) %}
{% if key %}<w:hyperlink r:id="{{ key }}">{% endif %}
{% if run.field %}{{ field_start(run.field, run_properties(run, points)) }}{% endif %}
{% for stretch in by_direction(run.span.text) %}{% if stretch %}
<w:r>
  {{ run_properties(run, points, key, loop.index is even) }}
  {% for line in stretch.split("\n") %}
  {% if not loop.first %}<w:br/>{% endif %}
  {% for piece in line.split("\t") %}
  {% if not loop.first %}<w:tab/>{% endif %}
  {% if piece %}<w:t xml:space="preserve">{{ piece }}</w:t>{% endif %}
  {% endfor %}
  {% endfor %}
</w:r>
{% endif %}{% endfor %}
{% if run.field %}{{ field_mark("end", run_properties(run, points)) }}{% endif %}
{% if key %}</w:hyperlink>{% endif %}
{% endmacro %}

{% macro graphic(own) %}
{% set extent %}cx="{{ emu(own.width) }}" cy="{{ emu(own.height) }}"{% endset %}
{% set id = next_id() %}
<w:r><w:drawing><wp:inline distT="0" distB="0" distL="0" distR="0">
  <wp:extent {{ extent }}/>
  <wp:docPr id="{{ id }}" name="{{ own.name[:200] or 'Chart' }}" descr="{{ own.alt }}"/>
  <wp:cNvGraphicFramePr>{% if own.kind == "picture" %}<a:graphicFrameLocks noChangeAspect="1"/>{% endif %}</wp:cNvGraphicFramePr>
  <a:graphic><a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/{{ own.kind }}">
    {% if own.kind == "chart" %}
    <c:chart r:id="{{ add_chart(own) }}"/>
    {% else %}
    <pic:pic>
      <pic:nvPicPr><pic:cNvPr id="{{ id }}" name="{{ own.name }}"/><pic:cNvPicPr/></pic:nvPicPr>
      <pic:blipFill><a:blip r:embed="{{ own.key }}"/><a:stretch><a:fillRect/></a:stretch></pic:blipFill>
      <pic:spPr>
        <a:xfrm><a:off x="0" y="0"/><a:ext {{ extent }}/></a:xfrm><a:prstGeom prst="rect"><a:avLst/></a:prstGeom>
      </pic:spPr>
    </pic:pic>
    {% endif %}
  </a:graphicData></a:graphic>
</wp:inline></w:drawing></w:r>
{% endmacro %}

{# VML, as the standard's DrawingML has no shape for a Word file. #}
{% macro rectangle(name, top, width, height, paint, order) %}
<w:r><w:pict><v:rect id="{{ name }}" alt="" fillcolor="{{ sheet.colors[paint] }}" stroked="f"
  style="position:absolute;margin-left:0;margin-top:{{ top | round(1) }}pt;width:{{ width | round(1) }}pt;height:{{ height | round(1) }}pt;z-index:{{ order }};mso-position-horizontal-relative:page;mso-position-vertical-relative:page"/>
</w:pict></w:r>
{% endmacro %}

{% macro paragraph(own) %}
<w:p>
  <w:pPr>
    <w:pStyle w:val="{{ sheet.ids[own.style] }}"/>
    {% if own.keep %}<w:keepNext/><w:keepLines/>{% endif %}
    {% if own.new_page %}<w:pageBreakBefore/>{% endif %}
    {% if own.numbering %}{{ listed(*own.numbering) }}{% endif %}
    {% if own.before is not none or own.after is not none or own.size %}
    <w:spacing
      {% if own.before is not none %}w:before="{{ twips(own.before) }}"{% endif %}
      {% if own.after is not none %} w:after="{{ twips(own.after) }}"{% endif %}
      {% if own.size %} w:line="{{ twips(own.size * sheet.styles[own.style].leading) }}" w:lineRule="atLeast"{% endif %}/>
    {% endif %}
    {% if own.indent or own.right_indent %}<w:ind w:left="{{ twips(own.indent) }}" w:right="{{ twips(own.right_indent) }}"/>{% endif %}
    {% if own.align != "left" %}<w:jc w:val="{{ own.align }}"/>{% endif %}
  </w:pPr>
  {% set id = own.bookmark and next_id() %}
  {% if id %}<w:bookmarkStart w:id="{{ id }}" w:name="{{ own.bookmark }}"/>{% endif %}
  {% if own.opens_field %}{{ field_start(own.opens_field) }}{% endif %}
  {% if own.target %}<w:hyperlink w:anchor="{{ own.target }}">{% endif %}
  {% for run in own.runs %}
  {% if run.kind == "run" %}
  {{ run.span.math and equation(run.span.math, own.style == "equation") or text(run, own.size) }}
  {% elif run.kind == "band" %}
  {{ rectangle("Cover", 0, run.width, run.height, "cover", -2) }}{{ rectangle("Accent", run.height, run.width, 5, "series1", -1) }}
  {% else %}{{ graphic(run) }}{% endif %}
  {% endfor %}
  {% if own.target %}</w:hyperlink>{% endif %}
  {% if own.closes_field %}{{ field_mark("end") }}{% endif %}
  {% if id %}<w:bookmarkEnd w:id="{{ id }}"/>{% endif %}
</w:p>
{% endmacro %}

{% macro table(own) %}
{% set headed = own.rows[0].heading | int %}
<w:tbl>
  <w:tblPr>
    {% if own.look != "plain" %}<w:tblStyle w:val="{{ sheet.ids.table }}"/>{% endif %}
    <w:tblW w:w="{{ twips(own.widths | sum) }}" w:type="dxa"/><w:tblInd w:w="0" w:type="dxa"/>
    {% if own.bar %}<w:tblBorders>{{ border("left", sheet.colors[own.bar], 2.25) }}</w:tblBorders>{% endif %}
    {% if own.look == "heat" %}
    <w:tblBorders>{% for side in ("bottom", "insideH", "insideV") %}{{ border(side, sheet.colors.paper, 0.5) }}{% endfor %}</w:tblBorders>
    {% endif %}
    <w:tblLayout w:type="fixed"/>
    <w:tblCellMar>
      {% for side in ("top", "left", "bottom", "right") %}<w:{{ side }} w:w="{{ twips(own.margins[loop.index0]) }}" w:type="dxa"/>{% endfor %}
    </w:tblCellMar>
    <w:tblLook w:val="{{ '0620' if headed else '0600' }}" w:firstRow="{{ headed }}" w:noHBand="1" w:noVBand="1"/>
    {% if own.title %}<w:tblCaption w:val="{{ own.title[:255] }}"/>{% endif %}
    {% if own.alt %}<w:tblDescription w:val="{{ own.alt }}"/>{% endif %}
  </w:tblPr>
  <w:tblGrid>{% for width in own.widths %}<w:gridCol w:w="{{ twips(width) }}"/>{% endfor %}</w:tblGrid>
  {% for row in own.rows %}
  <w:tr>
    <w:trPr>{% if not row.splits %}<w:cantSplit/>{% endif %}{% if row.heading %}<w:tblHeader/>{% endif %}</w:trPr>
    {% for cell in row.cells %}
    <w:tc>
      <w:tcPr>
        <w:tcW w:w="{{ twips(own.widths[loop.index0]) }}" w:type="dxa"/>
        {% if cell.fill %}{{ fill(cell.fill) }}{% endif %}
        {% if cell.anchor != "top" %}<w:vAlign w:val="{{ cell.anchor }}"/>{% endif %}
      </w:tcPr>
      {% for each in cell.paragraphs %}{{ paragraph(each) }}{% endfor %}
    </w:tc>
    {% endfor %}
  </w:tr>
  {% endfor %}
</w:tbl>
{% endmacro %}

<w:body {{ word() }} {{ namespaces }} xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"
  xmlns:v="urn:schemas-microsoft-com:vml"
  xmlns:wp="http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing"
  xmlns:pic="http://schemas.openxmlformats.org/drawingml/2006/picture">
  {% for item in content %}
  {# The wrapper gives the contents Word's own Update Table button. #}
  {% if item.kind == "paragraph" and item.style == "contents" %}
  <w:sdt><w:sdtPr><w:docPartObj><w:docPartGallery w:val="Table of Contents"/><w:docPartUnique/></w:docPartObj></w:sdtPr><w:sdtContent>
  {% endif %}
  {{ paragraph(item) if item.kind == "paragraph" else table(item) }}
  {% if item.kind == "paragraph" and item.closes_field %}</w:sdtContent></w:sdt>{% endif %}
  {% endfor %}
</w:body>
