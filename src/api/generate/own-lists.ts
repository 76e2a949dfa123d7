// Short English lists for the paths that faker has no data for. Models wrote them, to look plausible and no more.

const list = (text: string): string[] => text.split(', ');
const lists = (texts: Record<string, string>): Map<string, string[]> =>
  new Map(Object.entries(texts).map(([key, text]) => [key, list(text)]));

/** Name, millions of people, capital, currency and its code. */
const COUNTRIES = `India/1430/New Delhi/Indian Rupee/INR, China/1410/Beijing/Renminbi/CNY, \
United States/335/Washington/US Dollar/USD, Indonesia/280/Jakarta/Rupiah/IDR, Pakistan/240/Islamabad/Pakistani Rupee/PKR, \
Nigeria/225/Abuja/Naira/NGN, Brazil/210/Brasília/Brazilian Real/BRL, Bangladesh/170/Dhaka/Taka/BDT, \
Russia/145/Moscow/Russian Ruble/RUB, Mexico/130/Mexico City/Mexican Peso/MXN, Japan/125/Tokyo/Yen/JPY, \
Philippines/115/Manila/Philippine Peso/PHP, Egypt/115/Cairo/Egyptian Pound/EGP, Vietnam/100/Hanoi/Dong/VND, \
Turkey/85/Ankara/Turkish Lira/TRY, Germany/85/Berlin/Euro/EUR, Thailand/70/Bangkok/Baht/THB, \
United Kingdom/70/London/Pound Sterling/GBP, France/70/Paris/Euro/EUR, Italy/60/Rome/Euro/EUR, \
Kenya/55/Nairobi/Kenyan Shilling/KES, South Korea/50/Seoul/Won/KRW, Spain/50/Madrid/Euro/EUR, \
Argentina/45/Buenos Aires/Argentine Peso/ARS, Canada/40/Ottawa/Canadian Dollar/CAD, Poland/35/Warsaw/Zloty/PLN, \
Australia/25/Canberra/Australian Dollar/AUD`
  .split(', ')
  .map((country) => country.split('/'));
const byCountry = (field: number): Map<string, string[]> =>
  new Map(COUNTRIES.map((country) => [country[0], [country[field]]]));

const MODELS = lists({
  Audi: 'A3, A4, A6, Q5, Q7',
  BMW: '3 Series, 5 Series, X3, X5, i4',
  Chevrolet: 'Equinox, Malibu, Silverado, Tahoe',
  Fiat: '500, Panda, Punto, Tipo',
  Ford: 'Escape, Explorer, F-150, Focus, Mustang',
  Honda: 'Accord, Civic, CR-V, Jazz, Pilot',
  Hyundai: 'Elantra, Kona, Santa Fe, Tucson',
  Kia: 'Picanto, Rio, Sorento, Sportage',
  Nissan: 'Altima, Leaf, Micra, Qashqai',
  Renault: 'Captur, Clio, Megane, Twingo',
  Toyota: 'Camry, Corolla, Hilux, RAV4, Yaris',
  Volkswagen: 'Golf, Passat, Polo, Tiguan',
});

const DISHES = lists({
  Chinese: 'Chow Mein, Dumplings, Hot Pot, Mapo Tofu',
  French: 'Cassoulet, Coq au Vin, Quiche, Ratatouille',
  Greek: 'Dolmades, Gyros, Moussaka, Spanakopita',
  Indian: 'Biryani, Dal, Dosa, Samosa',
  Italian: 'Gnocchi, Lasagne, Pizza, Risotto',
  Japanese: 'Ramen, Sushi, Tempura, Udon',
  Korean: 'Bibimbap, Japchae, Kimchi Stew, Tteokbokki',
  Mexican: 'Enchiladas, Pozole, Tacos, Tamales',
  Spanish: 'Churros, Gazpacho, Paella, Tortilla',
  Thai: 'Green Curry, Pad Thai, Som Tam, Tom Yum',
});

const INDUSTRIES = list(
  'Agriculture, Banking, Construction, Education, Energy, Health Care, Hospitality, Insurance, Manufacturing, Media, Mining, Retail, Software, Telecommunications, Transport',
);
const DIAGNOSES = list(
  'Anemia, Appendicitis, Asthma, Bronchitis, Cataract, Conjunctivitis, Eczema, Gallstones, Gout, Hypertension, Hypothyroidism, Influenza, Insomnia, Kidney Stones, Migraine, Osteoarthritis, Pneumonia, Psoriasis, Sciatica, Sinusitis, Tonsillitis, Type 2 Diabetes',
);
const MALE_DIAGNOSES = list('Enlarged Prostate, Epididymitis, Hydrocele, Prostatitis, Testicular Torsion, Varicocele');
const FEMALE_DIAGNOSES = list(
  'Cervicitis, Endometriosis, Gestational Diabetes, Ovarian Cyst, Preeclampsia, Uterine Fibroids',
);

/** Those that go on with a key, as in `food.dishByCuisine.Thai`. Without it, they draw from all their lists. */
const KEYED_LISTS = Object.entries({
  'common.vehicle.model': MODELS,
  'food.dishByCuisine': DISHES,
  'geo.capitalByCountry': byCountry(2),
  'geo.currencyByCountry': byCountry(3),
  'geo.currencyCodeByCountry': byCountry(4),
}).flatMap(([stem, byKey]) => [
  [stem, [...byKey.values()].flat()],
  ...[...byKey].map(([key, list]) => [`${stem}.${key}`, list]),
]);

export const OWN_LISTS: Record<string, string[]> = {
  ...Object.fromEntries(KEYED_LISTS),
  'common.dev.languageCoherent': list('C, C#, Go, Haskell, Java, JavaScript, Kotlin, PHP, Python, Ruby, Rust, Swift'),
  'company.industry': INDUSTRIES,
  'work.industryCoherent': INDUSTRIES,
  'medical.specialtyCoherent': list(
    'Cardiology, Dermatology, Endocrinology, Neurology, Oncology, Orthopedics, Pediatrics, Psychiatry, Radiology, Urology',
  ),
  'sport.sportCoherent': list(
    'Athletics, Baseball, Basketball, Cricket, Cycling, Football, Golf, Rugby, Swimming, Tennis',
  ),
  'geo.country': COUNTRIES.map(([name]) => name),
  'food.cuisine': [...DISHES.keys()],
  'common.vehicle.brand': [...MODELS.keys()],
  'medical.diagnosis': DIAGNOSES,
  'medical.diagnosisMale': MALE_DIAGNOSES,
  'medical.diagnosisFemale': FEMALE_DIAGNOSES,
  'person.male.diagnosis': [...DIAGNOSES, ...MALE_DIAGNOSES],
  'person.female.diagnosis': [...DIAGNOSES, ...FEMALE_DIAGNOSES],
  'medical.symptom': list(
    'Back Pain, Blurred Vision, Chest Pain, Chills, Cough, Cramps, Dizziness, Earache, Fatigue, Fever, Headache, Itching, Nausea, Numbness, Palpitations, Rash, Runny Nose, Sore Throat, Swelling, Wheezing',
  ),
  'work.department': list(
    'Accounting, Customer Support, Design, Engineering, Facilities, Finance, Human Resources, Legal, Logistics, Marketing, Operations, Procurement, Product, Research, Sales, Security',
  ),
};

/** The weights of the lists whose entries are not equally likely. */
export const LIST_WEIGHTS = new Map([['geo.country', COUNTRIES.map(([, people]) => BigInt(people))]]);
