import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { getIn } from "../../../../domain/data.js";
import { normalizeAccountId } from "../../account-id.js";
import { asPositiveFiniteNumber } from "../coerce/numbers.js";
import type { MediaKind } from "./kinds.js";

const MIB = 1024 * 1024;

export const MAX_IMAGE_BYTES = 6 * MIB;
export const MAX_AUDIO_BYTES = 16 * MIB;
export const MAX_VIDEO_BYTES = 16 * MIB;
export const MAX_DOCUMENT_BYTES = 100 * MIB;
/** What the store takes when its caller names no limit. */
export const MEDIA_MAX_BYTES = 5 * MIB;

const LIMIT_OF_KIND = new Map<MediaKind | undefined, number>([
  ["image", MAX_IMAGE_BYTES],
  ["audio", MAX_AUDIO_BYTES],
  ["video", MAX_VIDEO_BYTES],
]);

export const maxBytesForKind = (kind: MediaKind | undefined): number => LIMIT_OF_KIND.get(kind) ?? MAX_DOCUMENT_BYTES;

/** Plugins tell this failure by its code, or by the words "exceeds" and "limit". */
export const tooLarge = (maxBytes: number): Error =>
  Object.assign(new Error(`The media exceeds the limit of ${maxBytes} bytes. Send less, or raise mediaMaxMb.`), {
    code: "too-large",
  });

interface Account {
  cfg: OpenClawConfig;
  accountId?: string | null;
}

/** The channel's own limit, else `agents.defaults.mediaMaxMb`. */
export const resolveChannelMediaMaxBytes = (
  params: Account & { resolveChannelLimitMb: (params: { cfg: OpenClawConfig; accountId: string }) => unknown },
): number | undefined => {
  const { cfg } = params;
  const megabytes =
    asPositiveFiniteNumber(params.resolveChannelLimitMb({ cfg, accountId: normalizeAccountId(params.accountId) })) ??
    asPositiveFiniteNumber(getIn(cfg, ["agents", "defaults", "mediaMaxMb"]));
  return megabytes && Math.floor(megabytes * MIB);
};

export const createScopedChannelMediaMaxBytesResolver =
  (channel: string) =>
  (account: Account): number | undefined =>
    resolveChannelMediaMaxBytes({
      ...account,
      resolveChannelLimitMb: ({ cfg, accountId }) =>
        getIn(cfg, ["channels", channel, "accounts", accountId, "mediaMaxMb"]) ??
        getIn(cfg, ["channels", channel, "mediaMaxMb"]),
    });
