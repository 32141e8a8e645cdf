"""Firebase security rules: Firestore, Storage and the Realtime Database."""
