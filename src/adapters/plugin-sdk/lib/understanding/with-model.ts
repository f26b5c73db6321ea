import type { ImagesDescriptionRequest } from "../../../../domain/contract/realtime.js";
import type { Open } from "../../../../domain/contract/values.js";
import { requireHost } from "../require-host.js";
import { anySignal, buildTimeoutAbortSignal } from "../timing/timeout-signal.js";
import type { MediaDescription } from "./openai-compatible.js";

export type ImageDescriptionRequest = Open<
  ImagesDescriptionRequest["images"][number] & { provider: string; model: string }
>;

/** A provider's `describeImages`, for one whose chat models can see. The host's own config and keys apply. */
export const describeImagesWithModel = async (request: ImagesDescriptionRequest): Promise<MediaDescription> => {
  const { realtime } = requireHost("describeImagesWithModel");
  const { signal, cleanup } = buildTimeoutAbortSignal({ timeoutMs: request.timeoutMs, operation: "describing images" });
  return realtime.lookWithModel({ ...request, signal: anySignal(signal, request.signal) }).finally(cleanup);
};

export const describeImageWithModel = ({
  buffer,
  mime,
  ...request
}: ImageDescriptionRequest): Promise<MediaDescription> =>
  describeImagesWithModel({ ...request, images: [{ buffer, mime }] });
