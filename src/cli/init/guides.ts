export { PLATFORMS as GUIDES } from '../../adapters/platforms.ts';
