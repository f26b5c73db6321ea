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
