import type { AssistantMessage } from "../../../../domain/contract/messages.js";
import type { PreparedModel } from "../../../../domain/contract/model-providers.js";
import type { StreamContext, StreamModel, StreamOptions } from "../../../../domain/contract/model-stream.js";
import type { Open } from "../../../../domain/contract/values.js";
import { requireHost } from "../require-host.js";
import { failedAnswer } from "./calls.js";

type Prepared = Promise<PreparedModel | { error: string }>;

const asError = (error: Error): { error: string } => ({ error: error.message });

/** Models and keys come from the host's config, whatever `cfg` is passed. */
export const prepareSimpleCompletionModelForAgent = (params: Open<{ agentId: string; modelRef?: string }>): Prepared =>
  requireHost("prepareSimpleCompletionModelForAgent")
    .models.prepare({ agentId: params.agentId, model: params.modelRef })
    .catch(asError);

export const prepareSimpleCompletionModel = (params: Open<{ provider: string; modelId: string }>): Prepared =>
  requireHost("prepareSimpleCompletionModel")
    .models.prepare({ provider: params.provider, model: params.modelId })
    .catch(asError);

export const completeWithPreparedSimpleCompletionModel = ({
  model,
  context,
  options = {},
}: Open<{ model: StreamModel; context: StreamContext; options?: StreamOptions }>): Promise<AssistantMessage> =>
  requireHost("completeWithPreparedSimpleCompletionModel")
    .models.complete(model, context, options)
    .catch((thrown) => failedAnswer(model, thrown, options.signal));

/** What the user is to read: no thinking, whether in blocks or in tags. */
export const extractAssistantText = ({ content }: Pick<AssistantMessage, "content">): string =>
  (typeof content === "string" ? [content] : content.flatMap((block) => (block.type === "text" ? block.text : [])))
    .map((text) => text.replace(/<(think|thinking|thought)>.*?<\/\1>|<\/?final>/gis, "").trim())
    .filter(Boolean)
    .join("\n");
