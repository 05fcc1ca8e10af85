<?xml version="1.0" encoding="UTF-8"?>
{% macro place(symbol) %}{{ variables.index(symbol) + 1 }}{% endmacro %}
{% macro unknown(symbol, uses) %}
<Unknown index="{{ place(symbol) }}" dependencies="{% for x in uses %}{{ place(x) }}{{ "" if loop.last else " " }}{% endfor %}"/>
{%- endmacro %}
<fmiModelDescription fmiVersion="2.0" modelName="{{ name }}" guid="{{ guid }}"
  description="{{ title }}"
  generationTool="mfref {{ version }}" variableNamingConvention="flat" numberOfEventIndicators="0">
{% for kind in ("ModelExchange", "CoSimulation") %}
  <{{ kind }} modelIdentifier="{{ name }}" {{ "completedIntegratorStepNotNeeded" if loop.first else "canHandleVariableCommunicationStepSize" }}="true"
    canNotUseMemoryManagementFunctions="true" canGetAndSetFMUstate="true" canSerializeFMUstate="true"
    providesDirectionalDerivative="true">
    <SourceFiles><File name="{{ name }}.c"/></SourceFiles>
  </{{ kind }}>
{% endfor %}
  <UnitDefinitions>
{% for si, others in units.items() %}
    <Unit name="{{ si | unit }}">
      <BaseUnit{{ si | base_unit | xmlattr }}/>
  {% for other, factor in others.items() %}
      <DisplayUnit name="{{ other | unit }}" factor="{{ factor }}"/>
  {% endfor %}
    </Unit>
{% endfor %}
  </UnitDefinitions>
  <LogCategories><Category name="logStatusError"/></LogCategories>
  <DefaultExperiment startTime="0" stopTime="1" stepSize="0.001"/>
  <ModelVariables>
{% for x in variables %}
    <ScalarVariable name="{{ x.name }}" valueReference="{{ loop.index0 }}"
      {{- {"causality": "output" if x in outputs else "input" if x in arguments else "local",
           "initial": "exact" if x in states else none} | xmlattr }}
      description="{{ x.meaning }}. Axes: {{ axes }}">
      <Real{{ {"unit": x.si | unit, "displayUnit": x.unit | unit if x.unit != x.si else none, "start": starts.get(x),
               "nominal": deflection if x in states else none,
               "derivative": place(states[rates.index(x)]) if x in rates else none} | xmlattr }}/>
    </ScalarVariable>
{% endfor %}
  </ModelVariables>
  <ModelStructure>
    <Outputs>
{% for x in outputs %}
      {{ unknown(x, needs.get(x, [x])) }}
{% endfor %}
    </Outputs>
{% if rates %}
    <Derivatives>
  {% for x in rates %}
      {{ unknown(x, needs[x]) }}
  {% endfor %}
    </Derivatives>
{% endif %}
    <InitialUnknowns>
{% for x in results if x in outputs or x in rates %}
      {{ unknown(x, needs[x]) }}
{% endfor %}
    </InitialUnknowns>
  </ModelStructure>
</fmiModelDescription>
