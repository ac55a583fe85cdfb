/** How figures are written. */

export const percent = (share: number): string => `${Math.round(share * 100)}%`;
export const count = (value: number): string => Math.round(value).toLocaleString('en');

/** Made at first use, or it would slow every command that imports this file. */
let compactFormat: Intl.NumberFormat | undefined;

/** Such as `12.3K` or `1.2M`. */
export function compact(value: number): string {
  compactFormat ??= new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });
  return compactFormat.format(value);
}

/** A run can cost less than a cent, and must not look free. */
export function dollars(amount: number): string {
  return `$${amount > 0 && amount < 0.1 ? amount.toPrecision(2) : amount.toFixed(2)}`;
}

export function duration(seconds: number): string {
  const whole = Math.round(seconds);
  if (whole < 60) return `${Number(seconds.toFixed(1))}s`;
  return whole < 3600
    ? `${Math.floor(whole / 60)}m ${whole % 60}s`
    : `${Math.floor(whole / 3600)}h ${Math.floor(whole / 60) % 60}m`;
}
