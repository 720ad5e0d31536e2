/** GitHub keeps a comment in a body and does not show it. */
export const markerOf = (marker: string): string => `<!-- recipebot:${marker} -->`;

export const marked = (body: string, marker: string): string => `${body}\n\n${markerOf(marker)}`;

export const isMarked = (body: string | null | undefined): boolean => /<!-- recipebot:[\w-]+ -->/.test(body ?? "");
