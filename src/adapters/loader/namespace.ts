/** The object that `import * as` gives. It exists before its module has run, and gains names as they become known. */
export class Namespace {
  /** `__esModule` is for compiled CommonJS that requires the module. */
  readonly object: Record<string, unknown> = Object.create(null, {
    __esModule: { value: true },
    [Symbol.toStringTag]: { value: "Module" },
  });
  readonly #includedBy: Array<Namespace> = [];

  /** The first definition of a name stays, so a module's own exports hide those of `export *`. */
  define(name: string, get: () => unknown): void {
    if (name in this.object) return;
    Object.defineProperty(this.object, name, { get, enumerable: true });
    if (name !== "default") for (const other of this.#includedBy) other.define(name, get);
  }

  /** Defines a live view of each of the value's own keys. */
  mirror(value: unknown): void {
    if (Object(value) !== value) return;
    const record = value as Record<string, unknown>;
    for (const name of Object.keys(record)) this.define(name, () => record[name]);
  }

  /** `export *`. If `other` is still `growing`, as in a cycle, its later names arrive too. */
  include(other: Namespace, growing: boolean): void {
    if (growing) other.#includedBy.push(this);
    const { object } = other;
    for (const name of Object.keys(object)) if (name !== "default") this.define(name, () => object[name]);
  }
}
