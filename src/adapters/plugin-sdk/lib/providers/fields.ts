/** `fields` without its `undefined` members, for objects in which a key's presence has meaning. */
export const definedFields = <Fields extends object>(fields: Fields): Fields =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as Fields;

export const mapFields = <From, To>(
  fields: Readonly<Record<string, From>>,
  map: (value: From, key: string) => To,
): Record<string, To> => Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, map(value, key)]));

export const keepFields = <Value>(
  fields: Readonly<Record<string, Value>>,
  keep: (key: string, value: Value) => boolean,
): Record<string, Value> => Object.fromEntries(Object.entries(fields).filter(([key, value]) => keep(key, value)));
