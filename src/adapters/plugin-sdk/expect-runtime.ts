export const expectDefined = <T>(value: T | null | undefined, what: string): T => {
  if (value === null || value === undefined) throw new Error(`A value is missing: ${what}`);
  return value;
};
