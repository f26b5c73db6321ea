/** `chela/testing/vitest`: the plugin for a vitest config. Its types name nothing of Vite's, so any version takes it. */
import { fileFor, isLacking, lack } from "./imports.js";
import { coverLoadedFiles, mapLoadedFrames, type VitestContext } from "./vitest-reports.js";

/** A module that throws when it is run. An error in resolving would fail the importer even for an `import()` never made. */
const LACKING = "\0chela-lacks:";

const throwing = (specifier: string): string => {
  const { code, message } = lack(specifier);
  return `throw Object.assign(new Error(${JSON.stringify(message)}), ${JSON.stringify({ code })});`;
};

/** Gives a test's own imports of OpenClaw's SDK to Chela's, and lets vitest report on files that Chela's loader ran. */
export const chela = (): { readonly name: string } => {
  const plugin = {
    name: "chela",
    // Ahead of Vite's own resolver, which would find a real OpenClaw.
    enforce: "pre",
    resolveId: (specifier: string, importer = "") =>
      isLacking(specifier) ? LACKING + specifier : fileFor(specifier, importer),
    load: (id: string) => (id.startsWith(LACKING) ? throwing(id.slice(LACKING.length)) : undefined),
    configureVitest: ({ vitest, project }: VitestContext) => {
      coverLoadedFiles(vitest);
      mapLoadedFrames(project.config);
    },
  };
  return plugin;
};
