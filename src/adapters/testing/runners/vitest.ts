/** `chela/testing/vitest`: the plugin for a vitest config. It names only the part of Vite's interface that it uses. */
import { isLent } from "../../loader/sdk/specifier.js";
import { lender, sdkFileFor } from "./imports.js";

interface ResolveContext {
  resolve(specifier: string, importer?: string): Promise<{ id: string } | null>;
}

/** Gives the imports of OpenClaw's SDK, in tests and in the files that they import, to Chela's. */
export const chela = (): { readonly name: string } => {
  const plugin = {
    name: "chela",
    // Ahead of Vite's own resolver, which would find a real OpenClaw.
    enforce: "pre",
    async resolveId(this: ResolveContext, specifier: string, importer: string | undefined) {
      if (!isLent(specifier)) return sdkFileFor(specifier, importer);
      return (await this.resolve(specifier, importer)) ?? this.resolve(specifier, lender);
    },
  };
  return plugin;
};

export default chela;
