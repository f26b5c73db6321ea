import type { ReplyPayload } from "../payloads/content.js";
import { adaptMessagePresentationForChannel } from "./adapt.js";
import { renderMessagePresentationFallbackText } from "./fallback.js";
import { isMessagePresentationInteractiveBlock } from "./legacy.js";
import { normalizeMessagePresentation } from "./normalize.js";
import type { ChannelPresentationCapabilities, MessagePresentation } from "./types.js";

interface Renderer {
  presentationCapabilities?: ChannelPresentationCapabilities;
  renderPresentation?: (
    payload: ReplyPayload & { presentation: MessagePresentation },
    source?: MessagePresentation,
  ) => ReplyPayload | null | Promise<ReplyPayload | null>;
}

const isData = ({ type }: { type: string }): boolean => type === "table" || type === "chart";

const withoutPresentation = ({ presentation: _shown, presentationTextMode: _mode, ...rest }: ReplyPayload) => rest;

/** The payload as the channel renders it or, if it does not, with the presentation as text. */
export const renderPresentationForDelivery = async (
  channel: Renderer,
  payload: ReplyPayload,
): Promise<ReplyPayload> => {
  const source = normalizeMessagePresentation(payload.presentation);
  if (!source) return payload;
  const capabilities = channel.presentationCapabilities;
  const presentation = adaptMessagePresentationForChannel({ presentation: source, capabilities });
  const isFallback = payload.presentationTextMode === "fallback";
  const ownText = isFallback && payload.text?.trim() ? payload.text : undefined;
  // Where all data would be turned into text anyway, the author's own text is the better one.
  const gainsNothing =
    source.blocks.some(isData) &&
    !presentation.blocks.some(isData) &&
    !source.blocks.some(isMessagePresentationInteractiveBlock);
  const rendered =
    ownText && gainsNothing
      ? undefined
      : await channel.renderPresentation?.(
          { ...payload, ...(isFallback && { text: undefined }), presentation },
          source,
        );
  if (rendered) return withoutPresentation(rendered);
  const text = ownText ?? renderMessagePresentationFallbackText({ text: payload.text, presentation: source });
  return { ...withoutPresentation(payload), text };
};
