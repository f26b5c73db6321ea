/**
 * Exports that load their file when they are first used. Most plugins take one or two names from the root import, and
 * should not pay for every channel helper, or for zod. Paths are from this folder.
 */
import { createRequire } from "node:module";
import type { z } from "zod";
import type { Untyped } from "../../../../domain/contract/values.js";

type Only<File, Kind> = { [Name in keyof File as File[Name] extends Kind ? Name : never]: File[Name] };

type Callable = (...args: Untyped[]) => Untyped;

const load = (path: string): Untyped => createRequire(import.meta.url)(path);

/** Something to destructure: each name that is read from it is made by `make`. */
const byName = <T>(make: (name: string) => unknown): T => new Proxy({}, { get: (_, name) => make(String(name)) }) as T;

/** An empty object until something looks into it, which has it filled first. */
const filledLate = (fill: (self: Untyped) => void): object => {
  let filled = false;
  const first =
    (operation: Callable) =>
    (...args: unknown[]) => {
      if (!filled) {
        filled = true;
        fill(self);
      }
      return operation(...args);
    };
  const traps = ["get", "has", "ownKeys", "getOwnPropertyDescriptor", "getPrototypeOf"] as const;
  const self: object = new Proxy({}, Object.fromEntries(traps.map((trap) => [trap, first(Reflect[trap])])));
  return self;
};

/** The names are checked, and the signatures left open: these plugins were written against those of other releases. */
export const functionsOf = <File>(path: string): Record<keyof Only<File, Callable>, Callable> =>
  byName(
    (name) =>
      (...args: unknown[]) =>
        load(path)[name](...args),
  );

export const recordsOf = <File>(path: string): Only<File, Record<string, unknown>> =>
  byName((name) => filledLate((self) => Object.assign(self, load(path)[name])));

/** Zod knows a schema by its identity, so the object cannot forward to one. It is initialised as one instead. */
export const schemasOf = <File>(path: string): Only<File, z.ZodType> =>
  byName((name) =>
    filledLate((self) => {
      const { constr, def } = load(path)[name]._zod;
      Object.setPrototypeOf(self, constr.prototype);
      constr.init(self, def);
      for (const finish of self._zod.deferred ?? []) finish();
    }),
  );
