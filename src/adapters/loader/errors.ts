import { formatLocation, type Location } from "../../domain/diagnostics/diagnostic.js";

export const codedError = (code: string, message: string): Error => Object.assign(new Error(message), { code });

export const codeOf = (thrown: unknown): unknown => (thrown as { code?: unknown } | null | undefined)?.code;

const locations = new WeakMap<object, Location>();

/** Ties an error to a place in a file that has not run, and so is on no stack. The place becomes its only frame. */
export const locate = (error: Error, location: Location): Error => {
  error.stack = `${error.name}: ${error.message}\n    at ${formatLocation(location)}`;
  locations.set(error, location);
  return error;
};

export const locationOf = (thrown: object): Location | undefined => locations.get(thrown);

export const syntaxError = (message: string, location: Location): Error =>
  locate(new SyntaxError(`${message} (${formatLocation(location)})`), location);
