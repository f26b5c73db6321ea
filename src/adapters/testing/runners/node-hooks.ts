/** The hook that `chela/testing/register` gives to Node's loader. */
import type { ResolveHook } from "node:module";
import { fileURLToPath, pathToFileURL } from "node:url";
import { fileFor } from "./imports.js";

export const resolve: ResolveHook = (specifier, context, next) => {
  const { parentURL = "" } = context;
  const file = fileFor(specifier, parentURL.startsWith("file:") ? fileURLToPath(parentURL) : parentURL);
  return file ? { url: pathToFileURL(file).href, shortCircuit: true } : next(specifier, context);
};
