{# The shapes and text styles of the built-in master, or the shapes of one of its layouts. #}
{% from "drawing.xml" import fill, insets, place, slide_number %}

{% macro style(size, paint, bold=false) %}
<a:defRPr sz="{{ centipoints(size) }}" b="{{ bold | int }}">
  {{ fill(paint) }}
  {% set role = "+mj" if bold else "+mn" %}
  <a:latin typeface="{{ role }}-lt"/><a:ea typeface="{{ role }}-ea"/><a:cs typeface="{{ role }}-cs"/>
</a:defRPr>
{% endmacro %}

<p:sldMaster {{ namespaces }}>
  <p:cSld name="{{ name }}">
    {% if not name %}<p:bg><p:bgRef idx="1001"><a:schemeClr val="bg1"/></p:bgRef></p:bg>{% endif %}
    <p:spTree>
      <p:nvGrpSpPr><p:cNvPr id="1" name=""/><p:cNvGrpSpPr/><p:nvPr/></p:nvGrpSpPr>
      <p:grpSpPr/>
      {{ decoration }}
      {% for slot in slots %}
      <p:sp>
        <p:nvSpPr>
          <p:cNvPr id="{{ 100 + loop.index }}" name="{{ slot.name }}"/>
          <p:cNvSpPr><a:spLocks noGrp="1"/></p:cNvSpPr>
          <p:nvPr><p:ph type="{{ slot.type }}" idx="{{ slot.index }}"/></p:nvPr>
        </p:nvSpPr>
        <p:spPr>{{ place(slot.box) }}<a:prstGeom prst="rect"><a:avLst/></a:prstGeom></p:spPr>
        <p:txBody>
          <a:bodyPr {{ insets(0, 0) }} anchor="{{ slot.anchor }}"><a:normAutofit/></a:bodyPr>
          <a:lstStyle>
            {% if slot.paint %}
            <a:lvl1pPr marL="0" indent="0" algn="{{ aligns[slot.align] }}">
              <a:spcBef><a:spcPts val="0"/></a:spcBef><a:buNone/>{{ style(slot.size, slot.paint, slot.bold) }}
            </a:lvl1pPr>
            {% endif %}
          </a:lstStyle>
          {% if slot.type == "sldNum" %}{{ slide_number() }}
          {% else %}<a:p><a:r><a:t>{{ slot.name }}</a:t></a:r></a:p>{% endif %}
        </p:txBody>
      </p:sp>
      {% endfor %}
    </p:spTree>
  </p:cSld>
  <p:txStyles>
    <p:titleStyle><a:lvl1pPr algn="l">{{ style(title.size, title.paint, true) }}</a:lvl1pPr></p:titleStyle>
    <p:bodyStyle>
      {% for level in range(1, 6) %}
      <a:lvl{{ level }}pPr marL="{{ emu(16 * level) }}" indent="{{ -emu(16) }}">
        <a:spcBef><a:spcPts val="800"/></a:spcBef>
        <a:buFont typeface="Arial"/><a:buChar char="•"/>{{ style(17 - level, "ink") }}
      </a:lvl{{ level }}pPr>
      {% endfor %}
    </p:bodyStyle>
    <p:otherStyle><a:lvl1pPr>{{ style(14, "ink") }}</a:lvl1pPr></p:otherStyle>
  </p:txStyles>
</p:sldMaster>
