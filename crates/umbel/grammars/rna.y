/* The secondary structures of an RNA sequence: a base stands alone, or pairs with a later one. */
%glr-parser
%%
S : S S
  | 'a' | 'c' | 'g' | 'u'
  | 'a' 'u' | 'u' 'a' | 'c' 'g' | 'g' 'c' | 'g' 'u' | 'u' 'g'
  | 'a' S 'u' | 'u' S 'a' | 'c' S 'g' | 'g' S 'c' | 'g' S 'u' | 'u' S 'g'
  ;
