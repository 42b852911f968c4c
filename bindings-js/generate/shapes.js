// Cuts a schema down to the places where a value differs from its wire form: see Shape in wire.ts.

const FORMATS = ["amount", "date-time", "duration"];

export class Shapes {
  #definitions;
  #named = new Map();

  constructor(definitions) {
    this.#definitions = definitions;
  }

  /** The shapes that others refer to by name. */
  named() {
    return [...this.#named].filter(([, shape]) => shape);
  }

  /** The shape of an input or an output, or nothing if it crosses as it is. */
  of(schema, isInput) {
    const of = (inner) => (typeof inner === "object" ? this.of(inner, isInput) : undefined);
    const properties = Object.entries(schema.properties ?? {});
    const fields = properties.map(([name, field]) => [name, of(field)]);
    const optional = properties.filter(([name]) => isInput && !schema.required?.includes(name));
    const variants = schema.oneOf ?? schema.anyOf ?? schema.allOf ?? [];
    const items = schema.prefixItems?.map((item) => of(item) ?? {});
    const shape = withoutEmpty({
      format: FORMATS.find((format) => format === schema.format),
      named: schema.$ref && this.#name(schema.$ref, isInput),
      fields: withoutEmpty(Object.fromEntries(fields)),
      optional: optional.map(([name]) => name),
      items: items?.some(withoutEmpty) ? items : of(schema.items),
      values: of(schema.additionalProperties),
      variants: variants.map(of).filter(Boolean),
    });
    const tag = properties.find(([, field]) => field.const !== undefined);
    return shape && tag ? { when: [tag[0], tag[1].const], ...shape } : shape;
  }

  #name(reference, isInput) {
    const definition = reference.split("/").pop();
    const name = isInput ? `${definition} given` : definition;
    if (!this.#named.has(name)) {
      // A type that holds itself finds this entry, and so refers to itself by name.
      this.#named.set(name, {});
      this.#named.set(name, this.of(this.#definitions[definition], isInput));
    }
    return this.#named.get(name) && name;
  }
}

function withoutEmpty(object) {
  const entries = Object.entries(object).filter(([, value]) => value && value.length !== 0);
  return entries.length ? Object.fromEntries(entries) : undefined;
}
