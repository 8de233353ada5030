"""Operations on images together with their cameras."""
