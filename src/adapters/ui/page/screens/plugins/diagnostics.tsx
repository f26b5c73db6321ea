import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { type Diagnostic, locatedMessage } from "../../../../../domain/diagnostics/diagnostic.js";
import { Badge } from "../../parts/values.js";
import { worstFirst } from "./verdict.js";

const SHOWN = 5;
/** A plugin may leave thousands. */
const STEP = 100;

export const Diagnostics = ({ diagnostics }: { readonly diagnostics: ReadonlyArray<Diagnostic> }): VNode => {
  const [count, setCount] = useState(SHOWN);
  const left = diagnostics.length - count;
  return (
    <div class="card stack tight">
      <ul class="diagnostics">
        {worstFirst(diagnostics)
          .slice(0, count)
          .map((diagnostic, index) => (
            <li key={index}>
              <Badge tone={diagnostic.level === "error" ? "bad" : "warn"}>
                {diagnostic.level === "error" ? "Error" : "Warning"}
              </Badge>
              <div>
                <p>{locatedMessage(diagnostic)}</p>
                <p class="quiet">
                  Fix: {diagnostic.fix} <code>{diagnostic.code}</code>
                </p>
              </div>
            </li>
          ))}
      </ul>
      {diagnostics.length > SHOWN && (
        <div>
          <button type="button" class="link" onClick={() => setCount(left > 0 ? count + STEP : SHOWN)}>
            {left > 0 ? `Show ${Math.min(left, STEP)} more` : "Show fewer"}
          </button>
        </div>
      )}
    </div>
  );
};
