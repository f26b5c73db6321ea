import * as fc from "effect/FastCheck";

export const one = fc.constantFrom;

/** A record with all of `required`, and any of `optional`. */
export const all = (required, optional = {}) =>
  fc.record({ ...required, ...optional }, { requiredKeys: Object.keys(required) });

export const some = (members) => all({}, members);
