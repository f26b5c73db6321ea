import type { AnyAgentTool, OpenClawPluginToolContext } from "../../domain/contract/tools.js";
import { formatIssues } from "../../domain/data.js";
import { about, type Problem } from "../../domain/diagnostics/diagnostic.js";
import { declared } from "../../domain/plugins/manifest.js";
import type { Owner } from "../../domain/plugins/owner.js";
import { guessLabel, labelOf } from "../../domain/registrations/judge.js";
import { type Registry, registered } from "../../domain/registrations/registry.js";
import type { Registration } from "../../domain/registrations/row.js";
import { isToolFactory, mustDeclareTools, toolName, toolShape } from "../../domain/registrations/rows/tools.js";
import type { Report } from "../../domain/registrations/snapshot.js";
import { application } from "../../domain/tools/application.js";
import { ignoreRejection, isThenable } from "../bridge/plugin-call.js";

type Source = Registration<"registerTool">;

export interface BuiltTool {
  readonly name: string;
  /** The plugin's own object. */
  readonly tool: AnyAgentTool;
  readonly owner: Owner;
  /** Nothing for a tool of the embedding application. */
  readonly pluginId: string | undefined;
  readonly optional: boolean;
  readonly source: Source;
}

/** Made only if a factory runs. */
type ContextFor = () => OpenClawPluginToolContext;

const built = (source: Source, tool: AnyAgentTool): BuiltTool => {
  const { owner, args } = source;
  const name = toolName(tool);
  const optional = args[1]?.optional === true || owner.manifest.toolMetadata?.[name]?.optional === true;
  return { name, tool, owner, pluginId: owner === application ? undefined : owner.id, optional, source };
};

/** A tool that no registry holds. By default, policies and hooks see it as they see the application's. */
export const hostTool = (tool: AnyAgentTool, owner = application): BuiltTool =>
  built({ owner, method: "registerTool", calledAs: "registerTool", args: [tool], names: [toolName(tool)] }, tool);

/** A factory's output meets the checks that a plain tool met when it was registered. */
const build = (source: Source, context: ContextFor, report: Report): ReadonlyArray<BuiltTool> => {
  const { owner, args, names } = source;
  const [given] = args;
  if (!isToolFactory(given)) return [built(source, given)];
  const refuse = (problem: Problem, label = labelOf("registerTool", names)): [] => {
    report(about(owner, "error", problem, label));
    return [];
  };
  try {
    const made: unknown = owner.enter(() => (typeof given === "function" ? given(context()) : given.create(context())));
    if (isThenable(made)) {
      ignoreRejection(made);
      return refuse({
        code: "tool_factory_failed",
        message: "The factory returned a promise.",
        fix: "Make it synchronous.",
      });
    }
    return ([made ?? []].flat().filter(Boolean) as AnyAgentTool[]).flatMap((tool) => {
      const issue = toolShape(tool);
      const problem: Problem | undefined = issue
        ? {
            code: "registration_invalid",
            message: `Refused: ${formatIssues([issue], ["tool"])}.`,
            fix: "Correct the factory.",
          }
        : mustDeclareTools(owner, [toolName(tool)]);
      return problem ? refuse(problem, guessLabel("registerTool", [tool])) : [built(source, tool)];
    });
  } catch (thrown) {
    const { message, location } = owner.explain(thrown);
    return refuse({
      code: "tool_factory_failed",
      message: `The factory failed: ${message}`,
      fix: "Mend the plugin.",
      location,
    });
  }
};

const taken = ({ owner, name }: Pick<BuiltTool, "owner" | "name">, message: string) =>
  about(
    owner,
    "error",
    { code: "registration_duplicate", message, fix: "Rename one of the two." },
    labelOf("registerTool", [name]),
  );

/** The tools of one registry. Where two have one name, in any case, the one registered first stands. */
export class Toolbox {
  private readonly sources: ReadonlyArray<Source>;
  /** For each name, the registrations that may give it. A factory may give any name that its manifest allows. */
  private readonly byName = new Map<string, Source[]>();
  private readonly anyName: Source[] = [];

  constructor(
    registry: Registry,
    private readonly report: Report,
  ) {
    const all = registered(registry, "registerTool");
    // Tool policies name tools and plugins alike, so such an id would be granted whatever that tool is.
    const hostNames = new Set(
      all.flatMap(({ owner, names }) => (owner === application ? names.map((name) => name.toLowerCase()) : [])),
    );
    this.sources = all.filter(({ owner, names }) => {
      if (!hostNames.has(owner.id.toLowerCase())) return true;
      report(
        taken(
          { owner, name: names.join(", ") },
          "Refused: the plugin's id is the name of one of the application's tools.",
        ),
      );
      return false;
    });
    for (const source of this.sources) {
      const names = isToolFactory(source.args[0]) ? declared(source.owner.manifest, "tools") : source.names;
      if (!names) {
        for (const list of [this.anyName, ...this.byName.values()]) list.push(source);
      }
      for (const name of new Set(names?.map((name) => name.toLowerCase()))) {
        this.byName.set(name, [...(this.byName.get(name) ?? this.anyName), source]);
      }
    }
  }

  /** Runs only the factories that could give this name, and only until one does. */
  find(name: string, context: ContextFor): BuiltTool | undefined {
    const wanted = name.toLowerCase();
    for (const source of this.byName.get(wanted) ?? this.anyName) {
      const found = build(source, context, this.report).find((tool) => tool.name.toLowerCase() === wanted);
      if (found) return found;
    }
    return undefined;
  }

  /** With the tools that no registry holds: `first` take their names from the registered ones, and `last` yield theirs. */
  all(
    context: ContextFor,
    first: ReadonlyArray<BuiltTool> = [],
    last: ReadonlyArray<BuiltTool> = [],
  ): ReadonlyArray<BuiltTool> {
    const winners = new Map(first.map((tool) => [tool.name, tool]));
    for (const tool of [...this.sources.flatMap((source) => build(source, context, this.report)), ...last]) {
      const holder = winners.get(tool.name.toLowerCase());
      if (holder) this.report(taken(tool, `Refused: it is already registered (in the plugin "${holder.owner.id}").`));
      else winners.set(tool.name.toLowerCase(), tool);
    }
    return [...winners.values()];
  }

  /** The names that are known without running a factory. */
  knownNames(): ReadonlyArray<string> {
    return this.sources.flatMap(({ names }) => names);
  }
}
