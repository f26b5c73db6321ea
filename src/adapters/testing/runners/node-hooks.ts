/** The hook that `chela/testing/register` gives to Node's loader. */
import type { ResolveHook } from "node:module";
import { fileURLToPath, pathToFileURL } from "node:url";
import { codedError } from "../../loader/errors.js";
import { fileFor, isLacking, lack } from "./imports.js";

export const resolve: ResolveHook = (specifier, context, next) => {
  const { parentURL = "" } = context;
  if (isLacking(specifier)) {
    const { code, message } = lack(specifier);
    throw codedError(code, `${message} It is imported from ${parentURL}.`);
  }
  const file = fileFor(specifier, parentURL.startsWith("file:") ? fileURLToPath(parentURL) : parentURL);
  return file ? { url: pathToFileURL(file).href, shortCircuit: true } : next(specifier, context);
};
