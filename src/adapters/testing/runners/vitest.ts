/** `chela/testing/vitest`: the plugin for a vitest config. Its types name nothing of Vite's, so any version takes it. */
import { fileFor } from "./imports.js";
import { coverLoadedFiles, mapLoadedFrames, type VitestContext } from "./vitest-reports.js";

/** Gives a test's own imports of OpenClaw's SDK to Chela's, and lets vitest report on files that Chela's loader ran. */
export const chela = (): { readonly name: string } => {
  const plugin = {
    name: "chela",
    // Ahead of Vite's own resolver, which would find a real OpenClaw.
    enforce: "pre",
    resolveId: (specifier: string, importer = "") => fileFor(specifier, importer),
    configureVitest: ({ vitest, project }: VitestContext) => {
      coverLoadedFiles(vitest);
      mapLoadedFrames(project.config);
    },
  };
  return plugin;
};

export default chela;
