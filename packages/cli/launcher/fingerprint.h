#ifdef HEDRON_FINGERPRINT
#if 0
/* Forced into the preprocessor runs of the compiler commands, whose output is all that ccache can learn from them. The
   line marker below puts the fingerprint there. ccache would skip even that run in its direct mode, but leaves this
   mode for a source whose headers mention __TIME__, as this comment does. */
#endif
#line 1 HEDRON_FINGERPRINT
#undef HEDRON_FINGERPRINT
#endif
#ifdef HEDRON_SETTINGS
#line 1 HEDRON_SETTINGS
#undef HEDRON_SETTINGS
#endif
