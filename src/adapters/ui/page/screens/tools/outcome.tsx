import type { ResultOf } from "chela/rpc";
import type { VNode } from "preact";
import type { AgentToolResult } from "../../../../../domain/contract/tools.js";
import { sameData } from "../../../../../domain/data.js";
import { Section } from "../../parts/layout.js";
import { Notice } from "../../parts/states.js";
import { Badge, Value } from "../../parts/values.js";

type Refused = Extract<ResultOf<"tools.invoke">, { ok: false }>["error"];

const REFUSALS: Readonly<Record<Refused["code"], string>> = {
  not_found: "The gateway does not offer this tool",
  validation_error: "The arguments were refused",
  forbidden: "The call was blocked",
  requires_approval: "The call was not approved",
  internal_error: "The tool failed",
};

export const Refusal = ({ code, message }: Refused): VNode => (
  <Notice tone="bad" title={REFUSALS[code]}>
    {code === "internal_error" ? "See the steps below, and the gateway's log." : message}
  </Notice>
);

const SHOWN_BLOCKS = 200;

/** The type goes into a URL, where anything else could end it early. */
const IMAGE_TYPE = /^image\/[\w.+-]+$/;

const Block = ({ block }: { readonly block: AgentToolResult["content"][number] }): VNode => {
  if (block.type === "text") return <Value value={block.text} />;
  if (!IMAGE_TYPE.test(block.mimeType)) return <small>Not shown: an image of the type {block.mimeType}</small>;
  return (
    <img src={`data:${block.mimeType};base64,${block.data}`} alt={`What the tool returned, as ${block.mimeType}`} />
  );
};

export const ToolResult = ({ content, details, isError }: AgentToolResult): VNode => (
  <Section title="Result" actions={isError === true && <Badge tone="bad">marked as an error</Badge>}>
    <div class="card stack tight tool-result">
      {content.length === 0 && <p class="quiet">The tool returned no content.</p>}
      {content.slice(0, SHOWN_BLOCKS).map((block, index) => (
        <Block key={index} block={block} />
      ))}
      {content.length > SHOWN_BLOCKS && <small>Only the first {SHOWN_BLOCKS} blocks are shown.</small>}
      {!sameData(details ?? {}, {}) && (
        <details open={content.length === 0}>
          <summary>Details</summary>
          <Value value={details} />
        </details>
      )}
    </div>
  </Section>
);
