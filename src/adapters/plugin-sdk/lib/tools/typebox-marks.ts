/** Marks a JSON Schema for both `typebox` and `@sinclair/typebox`, in ways that JSON leaves out, and loads neither. */
import type { TOptional, TSchema, TUnsafe } from "typebox";

const mark = (schema: object, key: string, value: unknown): unknown =>
  Object.defineProperty(schema, key, { value, writable: true, configurable: true });

export const asTypebox = <Value>(schema: object, kind: string): TUnsafe<Value> =>
  mark({ ...schema, [Symbol.for("TypeBox.Kind")]: "Unsafe" }, "~kind", kind) as TUnsafe<Value>;

export const optional = <Schema extends TSchema>(schema: Schema): TOptional<Schema> =>
  mark(Object.assign(schema, { [Symbol.for("TypeBox.Optional")]: "Optional" }), "~optional", true) as TOptional<Schema>;
