import * as Effect from "effect/Effect";
import { about, type Diagnostic } from "../../domain/diagnostics/diagnostic.js";
import { labelOf } from "../../domain/registrations/judge.js";
import type { Schemas, Validator } from "../../services/ports/schemas.js";
import type { BuiltTool } from "./toolbox.js";

export interface ToolSchemas {
  readonly parameters: Validator;
  readonly output: Validator | undefined;
}

/** A tool whose schemas cannot be used is neither offered nor run. */
export const compileToolSchemas = (
  schemas: Schemas["Type"],
  { tool, owner, name }: BuiltTool,
): Effect.Effect<ToolSchemas, Diagnostic> => {
  const compile = (member: "parameters" | "outputSchema", use: "parameters" | "output") =>
    Effect.mapError(schemas.compile(tool[member], use), (reason) =>
      about(
        owner,
        "error",
        {
          code: "tool_schema_invalid",
          message: `Its ${member} is not a usable schema: ${reason}.`,
          fix: "Correct the schema.",
        },
        labelOf("registerTool", [name]),
      ),
    );
  return Effect.zipWith(
    compile("parameters", "parameters"),
    tool.outputSchema === undefined ? Effect.succeed(undefined) : compile("outputSchema", "output"),
    (parameters, output) => ({ parameters, output }),
  );
};

/** What has been compiled, by tool. A listing or a call then waits for nothing, unless the tool has changed its schemas. */
export class CompiledSchemas {
  private readonly kept = new WeakMap<object, { readonly from: readonly unknown[]; readonly schemas: ToolSchemas }>();

  constructor(private readonly engine: Schemas["Type"]) {}

  known({ tool }: BuiltTool): ToolSchemas | undefined {
    const kept = this.kept.get(tool);
    return kept && kept.from[0] === tool.parameters && kept.from[1] === tool.outputSchema ? kept.schemas : undefined;
  }

  compile(built: BuiltTool): Effect.Effect<ToolSchemas, Diagnostic> {
    const from = [built.tool.parameters, built.tool.outputSchema];
    return Effect.tap(compileToolSchemas(this.engine, built), (schemas) => {
      this.kept.set(built.tool, { from, schemas });
    });
  }
}
