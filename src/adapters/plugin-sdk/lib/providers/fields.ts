import type { Open } from "../../../../domain/contract/values.js";
import { definedFields, isRecord } from "../../../../domain/data.js";

export const mapFields = <From, To>(
  fields: Readonly<Record<string, From>>,
  map: (value: From, key: string) => To,
): Record<string, To> => Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, map(value, key)]));

export const keepFields = <Value>(
  fields: Readonly<Record<string, Value>>,
  keep: (key: string, value: Value) => boolean,
): Record<string, Value> => Object.fromEntries(Object.entries(fields).filter(([key, value]) => keep(key, value)));

/** `definedFields`, or nothing if no member is left. */
export const unlessEmpty = <Fields extends object>(fields: Fields): Fields | undefined =>
  Object.values(fields).some((value) => value !== undefined) ? definedFields(fields) : undefined;

export const recordsIn = (list: unknown): Open[] => (Array.isArray(list) ? list.filter(isRecord) : []);
