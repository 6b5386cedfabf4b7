// An object as a list of its values: JSON with names is half names, and each byte is written to disk twice.

type Fields = Record<string, unknown>;

/** How a field's value is stored: as it is, by a layout, or as a list of such. */
type Inner = Layout | [Layout] | undefined;

/**
 * The fields of an object, in their stored order. Null stands for one that is absent, and those at the end are left out.
 * After the last comes an object with all that the layout does not name, so any object comes back whole.
 */
export class Layout {
  readonly #slots = new Map<string, { at: number; inner: Inner }>();

  constructor(...fields: (string | [name: string, inner: Inner])[]) {
    for (const field of fields) {
      const [name, inner] = typeof field === 'string' ? [field] : field;
      this.#slots.set(name, { at: this.#slots.size, inner });
    }
  }

  pack(object: object): unknown[] {
    const list: unknown[] = [];
    let others: Fields | undefined;
    for (const name in object) {
      const value = (object as Fields)[name];
      if (value === undefined) continue;
      const slot = value === null ? undefined : this.#slots.get(name);
      if (slot) put(list, slot.at, slot.inner ? packInner(slot.inner, value) : value);
      else {
        others ??= {};
        others[name] = value;
      }
    }
    if (others) put(list, this.#slots.size, others);
    return list;
  }

  unpack(list: unknown[]): Fields {
    const object: Fields = {};
    for (const [name, { at, inner }] of this.#slots) {
      const value = list[at] ?? undefined;
      if (value !== undefined) object[name] = inner ? unpackInner(inner, value as unknown[]) : value;
    }
    return Object.assign(object, list[this.#slots.size]);
  }
}

/** Without holes, for which JSON.stringify takes a slow path. */
function put(list: unknown[], at: number, value: unknown): void {
  while (list.length < at) list.push(null);
  list[at] = value;
}

function packInner(inner: Layout | [Layout], value: unknown): unknown[] {
  return Array.isArray(inner) ? (value as object[]).map((item) => inner[0].pack(item)) : inner.pack(value as object);
}

function unpackInner(inner: Layout | [Layout], list: unknown[]): unknown {
  return Array.isArray(inner) ? list.map((item) => inner[0].unpack(item as unknown[])) : inner.unpack(list);
}
