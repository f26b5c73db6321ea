/** The files of a new project. */
import type { Identity, Kind } from "./kinds.js";

/** The first release of OpenClaw with all of the SDK that the projects use. */
const PLUGIN_API = ">=2026.5.17";

const VERSION = "0.1.0";

interface Tooling {
  /** What the project installs Chela from. */
  readonly chela: string;
  /** The versions that Chela itself is tested with, by package. */
  readonly ranges: Readonly<Record<string, string>>;
}

const json = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

const asMarkdown = (text: string): string => text.replace(/[\\`*_[\]<>&#|~]/g, "\\$&");

const packageJson = ({ id }: Identity, kind: Kind, { chela, ranges }: Tooling): object => {
  const pinned = (names: ReadonlyArray<string>): object =>
    Object.fromEntries(names.map((name) => [name, ranges[name]]));
  return {
    name: `openclaw-plugin-${id}`,
    version: VERSION,
    description: kind.description,
    private: true,
    type: "module",
    files: ["dist", "src", "openclaw.plugin.json"],
    scripts: {
      dev: "chela plugins dev",
      test: "vitest run",
      typecheck: "tsc",
      build: `tsc -p tsconfig.build.json${kind.isGenerated ? " && chela plugins build" : ""}`,
      validate: "chela plugins validate",
      check: "chela plugins check .",
      prepack: "npm run --silent build",
    },
    openclaw: { extensions: ["./src/index.ts"], compat: { pluginApi: PLUGIN_API } },
    dependencies: kind.dependencies.length > 0 ? pinned(kind.dependencies) : undefined,
    devDependencies: { ...pinned(["@types/node"]), chela, ...pinned(["typescript", "vitest"]) },
    // Optional, or npm would install all of OpenClaw.
    peerDependencies: { openclaw: PLUGIN_API },
    peerDependenciesMeta: { openclaw: { optional: true } },
  };
};

const readme = ({ id, name }: Identity, kind: Kind): string => `# ${asMarkdown(name)}

${kind.description}. A plugin for OpenClaw and Chela.

\`\`\`sh
npm install
npm test
\`\`\`

| Command | What it does |
| --- | --- |
| \`npm run dev\` | Serves the plugin from \`src/\`, and reloads it on save. |
| \`npm test\` | Runs the tests in \`test/\` on a real host. |
| \`npm run typecheck\` | Checks the types of the source and the tests. |
| \`npm run build\` | Compiles to \`dist/\`${kind.isGenerated ? ", and writes `openclaw.plugin.json` from the entry" : ""}. |
| \`npm run validate\` | Checks that the manifest, the package and the code agree. |
| \`npm run check\` | Checks packaging, the host's contracts and portability. |

${
  kind.isGenerated
    ? "Build after you change a tool's name or the config schema, and commit the manifest."
    : "Keep `openclaw.plugin.json` by hand. If you add a tool, name it there in `contracts.tools`."
}

## Use it

A host runs \`dist/\` once that is there, so build first.

\`\`\`sh
npm run build
openclaw plugins install --link .    # or: chela plugins install --link .
openclaw plugins inspect ${id} --runtime
\`\`\`

## Chela

Chela runs the tests and supplies the SDK's types. The plugin does not need it to run. It is not on the npm registry, so
do not run \`npm install chela\`: \`devDependencies\` in \`package.json\` says where it comes from.
`;

const TEST_HEAD = `import { createTestHost, pluginContracts, type TestOptions } from "chela/testing";
import { expect, onTestFinished, test } from "vitest";

const plugin = new URL("..", import.meta.url);

const open = async (options?: TestOptions) => {
  const host = await createTestHost(plugin, options);
  onTestFinished(() => host.close());
  return host;
};
`;

const VITEST_CONFIG = `import { chela } from "chela/testing/vitest";
import { defineConfig } from "vitest/config";

export default defineConfig({
  plugins: [chela()],
  test: { include: ["test/**/*.test.ts"], testTimeout: 30_000 },
});
`;

export const projectFiles = (identity: Identity, kind: Kind, tooling: Tooling): Readonly<Record<string, string>> => ({
  "package.json": json(packageJson(identity, kind, tooling)),
  "openclaw.plugin.json": json({
    ...identity,
    description: kind.description,
    version: VERSION,
    activation: { onStartup: true },
    ...kind.manifest,
  }),
  "src/index.ts": kind.entry,
  "test/plugin.test.ts": `${TEST_HEAD}\n${kind.tests}`,
  "tsconfig.json": json({
    compilerOptions: {
      target: "es2023",
      lib: ["es2023", "esnext.disposable"],
      module: "nodenext",
      types: ["node"],
      strict: true,
      skipLibCheck: true,
      noEmit: true,
      paths: { "openclaw/plugin-sdk/*": ["./node_modules/chela/dist/adapters/plugin-sdk/*.d.ts"] },
    },
    include: ["src", "test", "vitest.config.ts"],
  }),
  "tsconfig.build.json": json({
    extends: "./tsconfig.json",
    compilerOptions: { noEmit: false, rootDir: "src", outDir: "dist" },
    include: ["src"],
  }),
  "vitest.config.ts": VITEST_CONFIG,
  "README.md": readme(identity, kind),
  ".gitignore": "node_modules/\ndist/\ncoverage/\n/*.tgz\n",
});
