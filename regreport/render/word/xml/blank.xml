{# A part before anything is added to it. #}
{% from "common.xml" import size, word %}
<w:{{ root }} {{ word() }} xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships">
  {% if root == "document" %}
  <w:body><w:sectPr/></w:body>
  {% elif root == "styles" %}
  <w:docDefaults>
    <w:rPrDefault><w:rPr>
      <w:rFonts w:asciiTheme="minorHAnsi" w:hAnsiTheme="minorHAnsi" w:eastAsiaTheme="minorEastAsia" w:cstheme="minorHAnsi"/>
      {{ size(10) }}<w:lang w:val="{{ language }}"/>
    </w:rPr></w:rPrDefault>
    <w:pPrDefault><w:pPr><w:widowControl/></w:pPr></w:pPrDefault>
  </w:docDefaults>
  {% elif root == "settings" %}
  {# Without this, Word opens the file in compatibility mode. #}
  <w:compat>
    <w:compatSetting w:name="compatibilityMode" w:uri="http://schemas.microsoft.com/office/word" w:val="15"/>
    <w:compatSetting w:name="overrideTableStyleFontSizeAndJustification" w:uri="http://schemas.microsoft.com/office/word" w:val="1"/>
  </w:compat>
  <w:themeFontLang w:val="{{ language }}"/>
  <w:clrSchemeMapping w:bg1="light1" w:t1="dark1" w:bg2="light2" w:t2="dark2"
    {% for number in range(1, 7) %}w:accent{{ number }}="accent{{ number }}" {% endfor %}
    w:hyperlink="hyperlink" w:followedHyperlink="followedHyperlink"/>
  {% endif %}
</w:{{ root }}>
