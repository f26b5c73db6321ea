import type { Finding } from "../../../domain/checks/finding.js";
import { MODES } from "../../../domain/registrations/modes.js";
import { checkTest, type TestPlugins } from "../options.js";
import { type ContractOptions, checkContractOptions, type SuiteName } from "./options.js";
import type { Laws } from "./trial.js";

export interface Check {
  readonly suite: SuiteName;
  readonly name: string;
  /** It opens and closes its own hosts. A plugin's fault is a finding, and never a rejection. */
  run(): Promise<ReadonlyArray<Finding>>;
}

interface Row {
  readonly suite: SuiteName;
  readonly title: string;
  readonly needs?: "exercise" | "workerProfile";
  readonly load: () => Promise<Laws>;
}

const ROWS: ReadonlyArray<Row> = [
  ...MODES.map(
    (mode): Row => ({
      suite: "registration",
      title: `loads in ${mode} mode`,
      load: async () => (await import("./registration.js")).registrationLaws(mode),
    }),
  ),
  {
    suite: "services",
    title: "start, stop and leave nothing open",
    load: async () => (await import("./services.js")).serviceLaws,
  },
  { suite: "tools", title: "have usable schemas", load: async () => (await import("./tools/laws.js")).schemaLaws },
  {
    suite: "tools",
    title: "answer valid input well",
    needs: "exercise",
    load: async () => (await import("./tools/laws.js")).callLaws,
  },
  { suite: "hooks", title: "give well-formed answers", load: async () => (await import("./hooks/laws.js")).hookLaws },
  {
    suite: "workers",
    title: "keep the rules of leases",
    needs: "workerProfile",
    load: async () => (await import("./workers.js")).workerLaws,
  },
  {
    suite: "resolvers",
    title: "answer, and keep requesters apart",
    load: async () => (await import("./resolvers.js")).resolverLaws,
  },
  {
    suite: "channels",
    title: "read their accounts, chunk text and stay connected",
    load: async () => (await import("./channels.js")).channelLaws,
  },
  {
    suite: "context",
    title: "engines assemble whole conversations",
    load: async () => (await import("./context.js")).contextLaws,
  },
  {
    suite: "embeddings",
    title: "give one vector per text, in order",
    load: async () => (await import("./embeddings.js")).embeddingLaws,
  },
];

/** Run them one at a time. It throws for bad arguments, and runs none of the plugin's code itself. */
export const contractChecks = (plugin: TestPlugins, options: ContractOptions = {}): ReadonlyArray<Check> => {
  checkTest(plugin, options);
  checkContractOptions(options);
  const seed = options.seed ?? Math.floor(Math.random() * 2 ** 31);
  return ROWS.filter(({ suite, needs }) => (options.suites?.includes(suite) ?? true) && (!needs || options[needs])).map(
    ({ suite, title, load }) => {
      const name = `${suite}: ${title}`;
      const run: Check["run"] = async () => {
        const [{ Trial }, laws] = await Promise.all([import("./trial.js"), load()]);
        return new Trial(name, plugin, options, seed).hold(laws);
      };
      return { suite, name, run };
    },
  );
};
