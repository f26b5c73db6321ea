/** The nearest size, shape or resolution that a provider of pictures has. With no list, anything goes. */

const pairIn = (text: string | undefined, pattern: RegExp): readonly [number, number] | undefined => {
  const [width = 0, height = 0] =
    pattern
      .exec(text?.trim() ?? "")
      ?.slice(1)
      .map(Number) ?? [];
  return width > 0 && height > 0 ? [width, height] : undefined;
};

const sizeIn = (text?: string) => pairIn(text, /^(\d{1,9})\s*[x*]\s*(\d{1,9})$/i);
const ratioIn = (text?: string) => pairIn(text, /^(\d+(?:\.\d+)?)\s*:\s*(\d+(?:\.\d+)?)$/);

const shapeOf = (pair?: readonly [number, number]): number => (pair ? pair[0] / pair[1] : Number.NaN);
const areaOf = (pair?: readonly [number, number]): number => (pair ? pair[0] * pair[1] : Number.NaN);
const apart = (a: number, b: number): number => Math.abs(Math.log(a / b));

/** The least by the first distance, then by the second. One whose first distance is no number is left out. */
export const nearestBy = <T>(
  choices: readonly T[],
  distances: (choice: T) => readonly [number, number?],
): T | undefined =>
  choices
    .map((choice) => ({ choice, by: distances(choice) }))
    .filter(({ by }) => !Number.isNaN(by[0]))
    .sort((a, b) => a.by[0] - b.by[0] || (a.by[1] ?? 0) - (b.by[1] ?? 0))[0]?.choice;

const divisor = (a: number, b: number): number => (b === 0 ? a : divisor(b, a % b));

export const deriveAspectRatioFromSize = (size?: string): string | undefined => {
  const pair = sizeIn(size);
  return pair?.map((side) => side / divisor(...pair)).join(":");
};

export const resolveClosestAspectRatio = (params: {
  requestedAspectRatio?: string;
  requestedSize?: string;
  supportedAspectRatios?: readonly string[];
}): string | undefined => {
  const { requestedAspectRatio: asked, requestedSize, supportedAspectRatios: supported = [] } = params;
  if (supported.length === 0) return asked ?? deriveAspectRatioFromSize(requestedSize);
  if (asked && supported.includes(asked)) return asked;
  const shape = shapeOf(ratioIn(asked) ?? sizeIn(requestedSize));
  return nearestBy(supported, (ratio) => [apart(shapeOf(ratioIn(ratio)), shape)]);
};

/** The shape counts before the area. */
export const resolveClosestSize = (params: {
  requestedSize?: string;
  requestedAspectRatio?: string;
  supportedSizes?: readonly string[];
}): string | undefined => {
  const { requestedSize: asked, requestedAspectRatio, supportedSizes: supported = [] } = params;
  if (supported.length === 0 || (asked && supported.includes(asked))) return asked;
  const shape = shapeOf(sizeIn(asked) ?? ratioIn(requestedAspectRatio));
  const area = areaOf(sizeIn(asked)) || 1;
  return nearestBy(supported, (size) => [apart(shapeOf(sizeIn(size)), shape), apart(areaOf(sizeIn(size)), area)]);
};

/** `720P` is compared only with others in P, and `2K` with those in K, unless `order` places them. */
export const resolveClosestResolution = <T extends string>(params: {
  requestedResolution?: T;
  supportedResolutions?: readonly T[];
  order?: readonly T[];
}): T | undefined => {
  const { requestedResolution: asked, supportedResolutions: supported = [], order = [] } = params;
  if (!asked || supported.length === 0 || supported.includes(asked)) return asked;
  const unit = asked.slice(-1).toUpperCase();
  const height = (name: T): number => (name.toUpperCase().endsWith(unit) ? Number(name.slice(0, -1)) : Number.NaN);
  const place = (name: T): number => (order.includes(name) ? order.indexOf(name) : Number.NaN);
  const nearest = (level: (name: T) => number) =>
    nearestBy(supported, (name) => [Math.abs(level(name) - level(asked)), -level(name)]);
  return nearest(height) ?? nearest(place);
};

export const normalizeDurationToClosestMax = (seconds?: number, most?: number): number | undefined => {
  if (!Number.isFinite(seconds)) return undefined;
  const whole = (value: number): number => Math.max(1, Math.round(value));
  return Math.min(whole(Number(seconds)), most && most > 0 ? whole(most) : Number.POSITIVE_INFINITY);
};
